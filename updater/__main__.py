import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the current folder, whose json.py is not the one that we mean

    from updater.cli import main

    main(prog_name="learnmd")
