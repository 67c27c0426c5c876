"""Sphinx's settings; ``nox -s docs`` builds the manual. Nothing here needs a network."""

import importlib.util

import awkjet

project = "awkjet"
author = "The awkjet developers"
project_copyright = "2027, the awkjet developers"
release = awkjet.__version__

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = "awkjet"

# The source folder is the repository's, so a link that works there works in the manual.
root_doc = "docs/index"
include_patterns = ["docs/*.md", "notebooks/*", "CHANGELOG.md"]
exclude_patterns = [".*", "build"]
html_extra_path = ["redirect"]

nitpicky = True  # so that a docstring cannot point to a name that is gone
nitpick_ignore_regex = [("py:.*", r"(ak|matplotlib|numpy)\..*")]
default_role = "py:obj"
autodoc_member_order = "groupwise"
autodoc_typehints = "none"  # nearly all are Any or ak.Array, which tell a reader little
napoleon_use_param = False  # or parameters that share a description each repeat it
napoleon_use_rtype = False  # our "Returns" are sentences, and name no type
toc_object_entries_show_parents = "hide"

myst_heading_anchors = 3
myst_enable_extensions = ["substitution"]
nb_execution_mode = "off"  # the notebooks hold their pictures

# automodule takes the members from __all__, so the reference cannot drift from it.
REFERENCE = """
## `{module}`

```{{eval-rst}}
.. automodule:: {module}
   :members:
```
"""
myst_substitutions = {
    "reference": "".join(
        REFERENCE.format(module=module)
        for module in ("awkjet", "awkjet.plot", "awkjet.fastjet")
        if importlib.util.find_spec(module)
    )
}
