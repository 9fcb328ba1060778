"""Users' text in LaTeX and BibTeX."""

_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_"}
    # BibTeX counts every brace, even an escaped one.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': "''", "`": r"\textasciigrave{}"}
)


def latex(text: str) -> str:
    """One line that typesets as `text`."""
    printable = "".join(filter(str.isprintable, " ".join(text.split())))
    return printable.translate(_ESCAPES).replace("--", "-{}-")
