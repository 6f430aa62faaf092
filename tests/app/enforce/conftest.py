from tests.hook.conftest import chat, no_worker_outlives_its_test
from tests.mining.model.conftest import model

__all__ = ["chat", "model", "no_worker_outlives_its_test"]
