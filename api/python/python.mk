# The Python client's tests and checks. They use Debian's own Python, which sees the packages that apt installs.

PYTHON ?= /usr/bin/python3
PYTHON_CLIENT := api/python
RUN_PYTHON := PYTHONDONTWRITEBYTECODE=1 $(PYTHON)
PYTHON_TYPES := $(RUN_PYTHON) $(PYTHON_CLIENT)/generate_types.py openapi.yaml

LINT_TARGETS += lint-python
FORMAT_TARGETS += python-types

.PHONY: test-python test-python-install lint-python python-types

test-python: build/voxeld
	@PYTHON=$(PYTHON) PYTHONPATH=$(PYTHON_CLIENT) $(RUN_TESTS) 1 tests/python

test-python-install: all ## Install the Python client outside the checkout, from a wheel and from a git URL
	@$(SETUP) test pip
	@PYTHONPATH=$(PYTHON_CLIENT) $(RUN_PYTHON) tests/python/installing.py

lint-python:
	@$(PYTHON_TYPES) | cmp -s - $(PYTHON_CLIENT)/voxeld/api.py \
		|| { echo "The Python client's types are behind openapi.yaml. Run: make python-types"; exit 1; }
	@$(RUN_PYTHON) -m flake8 --jobs 1 --max-line-length 120 --extend-ignore E203 --extend-exclude build \
		$(PYTHON_CLIENT) tests/python
	@cd $(PYTHON_CLIENT) && $(RUN_PYTHON) -m mypy --cache-dir $(or $(BUILD_CACHE),$(CURDIR)/build)/mypy --no-error-summary \
		voxeld examples *.py

python-types:
	@mkdir -p build && $(PYTHON_TYPES) > build/api.py && mv build/api.py $(PYTHON_CLIENT)/voxeld/api.py
