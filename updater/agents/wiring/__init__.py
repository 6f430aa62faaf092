"""Connecting learnmd to an agent.

An agent's `install.py` only declares what it wants:

- `PROGRAMS`, the names of its executables. One of them on PATH, or its imported `home()` folder, shows that it is installed.
- `wanted()`, a list of the parts in `parts.py`; `usual.py` builds the common ones.
- Optionally `NEXT_STEP`, what the user must still do after `init`, and `why_hooks_idle(root)`, which gives the reason
  and the fix if the agent will not run hooks that are in place, else None.

`changes.py` turns the parts into changes to show, make, take back or check.
"""
