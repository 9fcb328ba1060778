"""Run the benchmarks and print Markdown tables: `python -m benchmarks [NAME...]`."""

import argparse
import os
import platform
from importlib import import_module

SPEED = ["peers", "dynamic_peers", "commands", "scaling", "shapes", "readers", "features"]
LIMITS = ["limits"]
ACCURACY = ["coverage", "prediction", "teams", "change", "drift", "life", "matchmaking"]
ACCURACY += ["comparisons"]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"of {SPEED + ACCURACY + LIMITS}; by default {SPEED}"
    )
    names = parser.parse_args().names or SPEED
    if unknown := set(names) - {*SPEED, *ACCURACY, *LIMITS}:
        parser.error(f"no benchmark is named {sorted(unknown)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        import_module(f"benchmarks.{name}").main()


if __name__ == "__main__":
    main()
