"""The one way through a transcript. It holds a page of events at a time, so memory stays flat."""

from collections.abc import Iterator

from updater.transcripts.protocol import Event, Page, Reader, Scene, Transcript


class Walk:
    """What follows a cursor. It ends early, with `error` set, if the transcript cannot be read."""

    def __init__(self, reader: Reader, transcript: Transcript, cursor: bytes = b"", uses: bool = False) -> None:
        self.reader, self.transcript, self.cursor, self.uses = reader, transcript, cursor, uses
        self.error: OSError | None = None

    def pages(self) -> Iterator[Page]:
        try:
            for page in self.reader.read(self.transcript, self.cursor, self.uses):
                yield page
                page.events.clear()  # before the next are read, as one may take megabytes
                self.cursor = page.cursor
        except OSError as error:
            self.error = error

    def events(self) -> Iterator[tuple[Scene, Event]]:
        """Each with its scene. After a cursor, that is blank until the transcript gives another."""
        scene = Scene()
        for page in self.pages():
            for event in page.events:
                if type(event) is Scene:
                    scene = event
                yield scene, event
