BIN := $(or $(CARGO_TARGET_DIR),target)/debug
DEMO := .demo
# Each end-to-end test runs control planes of its own, so more at once than this only slows them all.
TEST_THREADS ?= 3

.PHONY: build demo demo-down test test-full bench-planning lint generate

build:
	cargo build --workspace --locked

demo: export SLICEFED_CONFIG := $(CURDIR)/$(DEMO)/config
demo: demo-down
	@$(BIN)/slicefed sandbox up --dir $(DEMO) --clusters 4
	@echo
	$(BIN)/slicefed apply -f examples/slice.yaml
	$(BIN)/slicefed wait networkintent/factory --for=condition=Ready --timeout=180s
	@echo
	@$(BIN)/slicefed status
	@echo
	@echo 'The slice is Ready on the three edge clusters. Try next:'
	@echo '  export PATH="$(abspath $(BIN)):'"$$($(BIN)/slicefed sandbox tools | head -n 1)"':$$PATH" SLICEFED_CONFIG="$(SLICEFED_CONFIG)"'
	@echo '  slicefed describe networkintent/factory'
	@echo '  slicefed plan -f examples/bundle.yaml'
	@echo '  slicefed drain edge-3 && slicefed explain networkintent/factory'
	@echo '  kubectl --kubeconfig $(DEMO)/clusters/edge-1/kubeconfig get slicefed,deployments -n slices-default'
	@echo 'Stop it with: make demo-down'

demo-down: build
	@test ! -d $(DEMO) || $(BIN)/slicefed sandbox down --dir $(DEMO)

test: build
	$(BIN)/slicefed sandbox tools
	cargo test --workspace --locked -- --test-threads $(TEST_THREADS)

# Adds the long soaks, and real Open5GS if SLICEFED_OPEN5GS_BIN names its folder.
test-full: test
	cargo test --workspace --locked --test e2e -- --ignored --test-threads 1

bench-planning:
	cargo build --workspace --locked --release
	$(BIN)/../release/slicefed-bench-planning $(SIZES)

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	shellcheck .ci/run

# Rewrites deploy/crds, docs/api.md and the providers' snapshots.
generate:
	SLICEFED_GENERATE=1 cargo test --workspace --lib --bins generated_
