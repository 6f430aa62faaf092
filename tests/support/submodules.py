from tests.support.repo import Repo


def add_submodule(repo, library, path):
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), path)
    repo.git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init", "--recursive")
    repo.commit()
    return Repo(repo.root / path)
