"""Tells why examples in labelled data are hard: mislabeled, rare or complex."""

__version__ = "0.1.0"


def snakefile() -> str:
    """The path of the workflow, for `module` in another Snakefile."""
    from twotails.store.paths import project_root

    return str(project_root() / "Snakefile")
