# docs/development.md describes these targets.

GOLANGCI_LINT_VERSION := 2.12.2
TOOLS := kubernetes-helm=3 kustomize=5 kubernetes-client=1.34 kubernetes-server=1.34 etcd=3 \
	helmfile=1 cue=0.16 powershell=7 pre-commit=4 git-lfs=3 go-sops=3 age=1 flux=2 \
	jq=1 shellcheck=0.11 actionlint=1.7 check-jsonschema=0.35 golangci-lint=$(GOLANGCI_LINT_VERSION)

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST ?= dist
CONDA ?= micromamba

# The user's own programs come first.
export PATH := $(PATH):$(CURDIR)/.tools/bin

# An installed linter serves if it is the pinned version. Otherwise Go builds that version.
# The build from conda-forge does not know its version, so its package record is asked.
tools_linter = $(if $(wildcard .tools/conda-meta/golangci-lint-$(GOLANGCI_LINT_VERSION)-*),.tools/bin/golangci-lint)
path_linter = $(if $(filter $(GOLANGCI_LINT_VERSION),$(shell golangci-lint version --short 2>/dev/null)),golangci-lint)
go_linter = go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
GOLANGCI_LINT ?= $(or $(tools_linter),$(path_linter),$(go_linter))

# The linter's cache holds absolute paths, so each checkout needs its own.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/.lint-cache

.PHONY: build test race lint e2e tools golden bench dist

build:
	go build -o fleetgen ./cmd/fleetgen

test:
	go test -timeout 20m $(ARGS) ./...

race:
	go test -race -timeout 40m $(ARGS) ./...

lint:
	@unformatted=$$(gofmt -l $(wildcard */)) && test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags e2e ./...
	$(GOLANGCI_LINT) run ./...

# Never from Go's test cache, which cannot see fleetgen's sources or the other programs.
e2e:
	go test -tags e2e -count 1 -timeout 60m $(ARGS) ./golden/e2e/...

# Made anew, since installing into an old one pins its Python.
# One prefix holds only one Helm, so Helm 4 has its own.
tools:
	$(CONDA) create --yes --prefix "$(CURDIR)/.tools" \
		--override-channels --channel conda-forge $(TOOLS)
	$(CONDA) create --yes --prefix "$(CURDIR)/.tools/helm4" \
		--override-channels --channel conda-forge kubernetes-helm=4
	ln -sf ../helm4/bin/helm .tools/bin/helm4

golden:
	go test -count 1 ./golden ./cmd/fleetgen ./render/cli -update

bench:
	go run ./golden/bench $(ARGS)

dist:
	go run ./cmd/internal/dist -version "$(VERSION)" -out "$(DIST)" $(PLATFORMS)
