"""The built package, on a Python that has no Celery, runs the examples in the docs."""

import re
import shutil
import subprocess
import sys
from importlib.metadata import distribution

import pytest
from servers import PATIENCE, ROOT, Process

PAGES = ["reference/python.md", "how-to/write-a-worker.md"]


def test_the_examples_with_the_package_installed_elsewhere(node, tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    python, pip = tmp_path / "env/bin/python", [sys.executable, "-m", "pip", "--no-cache-dir"]
    shutil.copytree(ROOT / "clients/python", tmp_path / "source", ignore=shutil.ignore_patterns(".*", "tests"))
    run(*pip, "wheel", "--no-index", "--no-build-isolation", "--no-deps", "./source")
    shutil.rmtree(tmp_path / "source")
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    # The one dependency is put there first, so pip fails if the package needs another.
    [packages], dependency = tmp_path.glob("env/lib/*/site-packages"), distribution("websocket-client")
    for folder in ("websocket", f"websocket_client-{dependency.version}.dist-info"):
        (packages / folder).symlink_to(dependency.locate_file(folder))
    run(*pip, "--python", python, "install", "--no-index", *tmp_path.glob("tiffin-*.whl"))
    assert (packages / "tiffin/py.typed").exists()
    assert run(python, "-c", "import importlib.util; print(importlib.util.find_spec('celery'))") == "None\n"
    run(python, "-c", "from tiffin_celery import Client")

    docs = "".join((ROOT / "docs" / page).read_text() for page in PAGES)
    examples = dict(re.findall(r"```python\n# (\w+\.py)\n(.*?)```", docs, re.DOTALL))
    assert len(examples) == docs.count("```python")
    for name, code in examples.items():
        # On a slow machine, a new queue's first submit can outlast the default time-out.
        (tmp_path / name).write_text(code.replace('"http://127.0.0.1:8080"', f'"{node.url}", timeout={PATIENCE}'))
    for queue in ("orders", "kitchen"):
        node.call("PUT", f"/v1/queues/{queue}", {"owner": "shop", "track": True, "partitions": 1})
    node.call("PUT", "/v1/namespaces/habits", {"owner": "shop", "schema": {"type": "object"}})
    node.call("DELETE", "/v1/customers/42/metadata/habits")

    with Process([python, "worker.py"], tmp_path / "worker.log") as worker:
        assert run(python, "checkout.py") == "{'charged': Decimal('19.90')}\n{'spent': Decimal('19.90')}\n"
        assert run(python, "reschedule.py") == "low {'charged': 5}\n"
        worker.popen.terminate()
        assert (worker.popen.wait(PATIENCE), worker.output) == (0, "")
    assert run(python, "mailer.py") == "['sent to asha', 'sent to ben']\n"
    with Process([python, "-u", "kitchen.py"], tmp_path / "kitchen.log") as kitchen:
        kitchen.says("cooking dal")


def test_the_client_does_not_import_a_celery_that_is_there():
    check = "import sys, tiffin; sys.exit(bool({'celery', 'kombu'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", check], cwd=ROOT / "clients/python/src", check=True, timeout=PATIENCE)


@pytest.mark.parametrize("version", ["5.5.3", "5.7.0", "5.60.0"])
def test_another_celery_is_refused(tmp_path, version):
    (tmp_path / "celery.py").write_text(f"__version__ = {version!r}")
    command, source = [sys.executable, "-c", "import tiffin_celery"], ROOT / "clients/python/src"
    with Process(command, tmp_path / "log", PYTHONPATH=source) as program:
        assert program.popen.wait(PATIENCE) == 1
    assert f"ImportError: tiffin_celery needs Celery 5.6, but {version} is installed" in program.output
