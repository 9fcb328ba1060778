"""Build this repository's site. `python build.py` is `placings build`, and takes its options."""

import sys

if __name__ == "__main__":
    if __spec__ is not None:
        sys.exit(
            "This build.py builds the site, and hides `python -m build`. For a wheel: uv build"
        )
    try:
        from placings.cli import main
    except ModuleNotFoundError as error:
        sys.exit(f"{error.name} is not installed. Run `pip install .` or `uv run build.py`.")
    main(["build", *sys.argv[1:]], prog_name="placings")
