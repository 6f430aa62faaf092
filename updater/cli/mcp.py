"""`mcp`."""

import os

import click


@click.command()
def mcp() -> None:
    """Serve the cards to an agent over stdio."""
    from updater.mcp.server import build

    build(os.getcwd()).run()
