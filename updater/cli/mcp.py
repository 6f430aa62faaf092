"""`mcp`."""

import os

import click


@click.command()
@click.option(
    "--workspace",
    metavar="FOLDER",
    is_flag=False,
    flag_value="",  # a client with no folder open may leave the value out
    help="The project's folder, if the client starts the server elsewhere.",
)
def mcp(workspace: str | None) -> None:
    """Serve the cards to an agent over stdio."""
    from updater.mcp.server import build

    build(os.getcwd(), workspace).run()
