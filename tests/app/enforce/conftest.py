from tests.hook.conftest import chat, no_worker_outlives_its_test
from tests.mining.model.conftest import calls, model

__all__ = ["calls", "chat", "model", "no_worker_outlives_its_test"]
