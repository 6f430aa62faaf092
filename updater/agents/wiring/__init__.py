"""Connecting learnmd to an agent.

An agent's `install.py` only declares what it wants:

- `PROGRAMS`, its executables, and `home()`, its folder. Either shows that the agent is installed.
- `wanted()`, a list of the parts in `parts.py`. `usual.py` builds the common ones.
- Optionally `NEXT_STEP` and `LAST_STEP`, what the user must still do after `init` and after `uninstall`.
- Optionally `why_hooks_idle(root)`: the reason and the fix if the agent will not run hooks that are in place.

`changes.py` turns the parts into changes to show, make, take back or check.
"""
