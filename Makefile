PYTHON ?= python3
NEWEST_PYTHON ?= 3.15
VENV ?= .venv
BIN = $(VENV)/bin
SMALL = local:HuggingFaceTB/SmolVLM2-256M-Video-Instruct
JUDGE = local:google/flan-t5-base
TEST_TOOLS = hypothesis openpyxl pyarrow pytest pytest-xdist scipy statsmodels
WITHOUT_EXTRAS = -k "not anthropic and not gemini and not command_reference" \
	$(addprefix --ignore=tests/,batches integrations local review runs/test_ray.py)

.PHONY: demo test lint lowest newest dist docs

demo: $(VENV)/.demo
	$(BIN)/videoaesbench run demo --model $(SMALL) --judge $(JUDGE) --frames 8 --out runs/demo

test: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 --dist loadgroup

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The base install, with every dependency at the lowest version that it declares.
lowest: $(VENV)/.dev
	$(BIN)/uv venv -q --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install -q --python .venv-lowest --resolution lowest-direct -e .
	$(BIN)/uv pip install -q --python .venv-lowest $(TEST_TOOLS)
	.venv-lowest/bin/pytest -q -n 2 --dist loadgroup $(WITHOUT_EXTRAS)

# The base install on the newest Python, with the newest PyAV and all else that it allows.
newest: $(VENV)/.dev
	$(BIN)/uv venv -q --clear --python $(NEWEST_PYTHON) .venv-newest
	$(BIN)/uv pip install -q --python .venv-newest -e . $(TEST_TOOLS)
	.venv-newest/bin/pytest -q -n 2 --dist loadgroup $(WITHOUT_EXTRAS)

dist: $(VENV)/.dev
	$(BIN)/python -m build

docs: $(VENV)/.dev
	$(BIN)/python docs/make_reference.py > docs/commands.md

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q "pip>=25.1"

$(VENV)/.demo: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[local]"
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[local,anthropic,gemini,vertex,bedrock,review,ray,inspect]" --group dev
	touch $@ $(VENV)/.demo
