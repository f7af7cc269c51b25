# Every target sets up .venv by itself.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= $(if $(wildcard ../shared/data),../shared/data,data/corpora)
DEVICE ?= cpu
MODEL_DIR ?= runs/model
SHIPPED := numforest/models/builtin/shipped
# `make model` starts from the weights of release 0.1.
START_COMMIT := 8cf3ac9
START := runs/start-$(START_COMMIT)
export DATA

.PHONY: example test lint eval data peers bench relations model

example: $(VENV)/installed
	@$(BIN)/numforest align --forest-s data/examples/source.xml --forest-t data/examples/target.xml

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

eval: $(VENV)/installed
	$(BIN)/numforest eval all --data $(DATA) --results docs/results.md $(ARGS)

data: $(VENV)/installed
	$(BIN)/numforest eval download $(if $(filter ../shared/data,$(DATA)),data/corpora,$(DATA))

peers: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.peers

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks $(ONLY)

relations: $(VENV)/installed
	$(BIN)/python -m numforest.training.relations $(DATA)

model: $(VENV)/installed $(START)/numforest.json
	$(BIN)/numforest train --data $(DATA) --base $(START) --device $(DEVICE) --resume -o $(MODEL_DIR)
	cp $(MODEL_DIR)/numforest.json $(MODEL_DIR)/changes.safetensors $(SHIPPED)

$(START)/numforest.json:
	mkdir -p $(START)
	git archive $(START_COMMIT):$(SHIPPED) | tar -x -C $(START)

$(VENV)/installed: setup.cfg
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[pinned]"
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
