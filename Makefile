TOOL    ?= reloader
K8S     ?=
BACKEND ?= apiserver
ARGS    ?=

# Without Go plugins, which kustomize would link in, the program is smaller and needs no C linker.
TAGS := kustomize_disable_go_plugin_support

# The action names a tag here, so that a build of it states the same version as its archive.
RELEASE :=

export PATH := $(CURDIR)/bin/tools/bin:$(PATH)

GO_TARGETS := build test test-e2e test-kind soak lint cross generate bench survey dist

# Tools and servers are compiled with these flags too, so all share Go's cache. Debug data only costs time.
$(GO_TARGETS): export CGO_ENABLED := 0
$(GO_TARGETS): export GOFLAGS := $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false -tags=$(TAGS)

# Collecting less garbage saves the compiler a quarter of its time.
FAST := GOGC=400 GOMEMLIMIT=2GiB

# The packages whose goroutines share state. The suites' own test takes the driver through a whole run.
CONCURRENT = $(shell go list ./suites ./clusters/binaries ./clusters/process ./framework/driver ./framework/matrix ./framework/record/... ./framework/tool/...)

# The packages with tests that need an API server, unprivileged namespaces or another program.
E2E_FILES = $(shell grep -rl --include='*_test.go' '^//go:build e2e' .)
E2E = $(shell go list -tags e2e $(sort $(dir $(E2E_FILES))))

.PHONY: conformance $(GO_TARGETS)

conformance: build
	bin/kubeskew run '$(TOOL)' --backend '$(BACKEND)' $(if $(K8S),--k8s '$(K8S)') $(ARGS)

build:
	$(FAST) go build -ldflags='-s -w$(if $(RELEASE), -X main.release=$(RELEASE))' -o bin/kubeskew ./cmd/kubeskew

test: build
	go test -timeout 20m ./...

test-e2e: build
	scripts/tools.sh actionlint chromium helm helm-3.9 jq kubectl kustomize shellcheck
	go test -tags $(TAGS),e2e -timeout 60m -parallel 4 -skip TestOnePairOfEachType $(filter-out $(CONCURRENT),$(E2E))
	CGO_ENABLED=1 go test -tags $(TAGS),e2e -timeout 30m -race $(CONCURRENT)

test-kind: build
	scripts/tools.sh helm
	go test -tags $(TAGS),kind -timeout 180m $(ARGS) ./e2e/kind/...

# The fuzzer of recordings spends about 20 s on its seeds before it makes an input of its own.
FUZZ = go test -run '^$$' -fuzztime 40s -fuzzminimizetime 2s -fuzz

soak: build
	go test -tags $(TAGS),soak -timeout 120m -count 1 -parallel 3 -v ./e2e/soak/...
	$(FUZZ) FuzzParse ./fixtures/fieldpath
	$(FUZZ) FuzzDecode ./framework/yamlfile
	$(FUZZ) FuzzDecode ./framework/manifest
	$(FUZZ) FuzzLoad ./framework/profile
	$(FUZZ) FuzzReadAndRender ./framework/report
	$(FUZZ) FuzzRecording ./framework/judge

generate:
	go run ./scripts/generate

lint:
	scripts/tools.sh golangci-lint shellcheck
	GOGC=200 scripts/lint.sh $(TAGS),e2e,kind,soak

# One platform stands for both macOS and arm64, as each takes minutes to compile.
cross:
	GOOS=darwin GOARCH=arm64 $(FAST) go build ./...
	GOOS=darwin GOARCH=arm64 $(FAST) go vet -tags $(TAGS),e2e,kind,soak ./...

bench: build
	scripts/tools.sh etcd
	go run ./scripts/bench $(ARGS)

survey: build
	go run ./scripts/survey $(ARGS)

dist:
	$(FAST) scripts/dist.sh $(PLATFORMS)
