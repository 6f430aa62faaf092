"""Measure the semantic arm with a real embedding model behind a loopback server that speaks Ollama's API.

    python bench/semantic.py MODEL_FOLDER LABELLED_FILE...

The folder holds onnx/model.onnx and tokenizer.json, as Xenova/all-MiniLM-L6-v2 on Hugging Face does. Run it in an
environment of its own that has onnxruntime and tokenizers 1.x, with `learnmd` on PATH.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy
import onnxruntime
from tokenizers import Tokenizer


def serve(folder: Path, prompt_times: list[float]) -> ThreadingHTTPServer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(str(folder / "onnx/model.onnx"), options)

    def embed(text: str) -> list[float]:
        ids = numpy.array([tokenizer.encode(text, padding=None).ids])
        feed = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        return model.run(None, feed)[0][0].mean(axis=0).tolist()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            start = time.perf_counter()
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            body = json.dumps({"embeddings": [embed(text) for text in texts]}).encode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)
            if len(texts) == 1:
                prompt_times.append(time.perf_counter() - start)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def main(folder: str, *files: str) -> None:
    prompt_times: list[float] = []
    server = serve(Path(folder), prompt_times)
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"LEARNMD_HOME": home, "LEARNMD_EMBED_URL": f"http://127.0.0.1:{server.server_port}"}
        for mode in "off", "hook":
            for flags in [], ["--no-cues"]:
                command = ["learnmd", "eval", "--json", *flags, *map(os.path.abspath, files)]
                tally = json.loads(subprocess.check_output(command, cwd=home, env=env | {"LEARNMD_SEMANTIC": mode}))
                label = f"semantic = {mode}, {'no cues' if flags else 'cues'}"
                print(f"{label:<26} precision {tally['precision']:.2f}, recall {tally['recall']:.2f}")
    print(f"The server took a median of {statistics.median(prompt_times) * 1000:.0f} ms for a prompt.")


if __name__ == "__main__":
    main(*sys.argv[1:])
