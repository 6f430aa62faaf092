from updater.cli import main

main(prog_name="learnmd")
