# Forwards to CMake in build/. Nothing here installs a system package: ./setup does that.
BUILD ?= build
CMAKE_FLAGS ?=
GATE_FLAGS ?=
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 60
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

.PHONY: all run plots test gate baseline benchmarks fuzz install package clean
.NOTPARALLEL:

all: $(BUILD)/Makefile
	@cmake --build $(BUILD) --parallel $(JOBS)
	@ln -sfn $(BUILD)/bin/malloc-bench bench

$(BUILD)/Makefile:
	@command -v cmake >/dev/null || { echo "cmake is missing; run ./setup" >&2; exit 2; }
	@echo "Building in $(BUILD)/. The first time takes about a minute."
	@cmake -S . -B $(BUILD) -G "Unix Makefiles" --log-level=NOTICE $(CMAKE_FLAGS) >/dev/null

run plots: all
	@command -v gnuplot >/dev/null || { echo "gnuplot is missing; run ./setup" >&2; exit 2; }
	./bench --all -o results
	./bench plot results/results.json -o results

test: $(BUILD)/Makefile
	@cmake -S . -B $(BUILD) -DBENCH_TESTS=ON $(CMAKE_FLAGS) >/dev/null
	@$(MAKE) all
	@cd $(BUILD) && ctest --output-on-failure --parallel $(JOBS)

gate: all
	./bench gate results/baseline.json -o results/gate $(GATE_FLAGS)

# A fault stops this, and a regression does not: accepting one is what a new baseline is for.
baseline: all
	./bench --all --work -o results/next
	./bench compare results/baseline.json results/next/results.json || [ $$? -eq 1 ]
	cp results/next/results.json results/baseline.json

# MDRIVER=path/to/lab/mdriver adds the side-by-side figures.
benchmarks: all
	@benchmarks/run.sh ./bench $(MDRIVER)
	@benchmarks/replay.sh ./bench
	@benchmarks/programs.sh ./bench

fuzz: all
	tests/fuzz/run.sh ./bench $(FUZZ_SECONDS)

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

package: all
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD) build-fuzz build-sanitized bench
