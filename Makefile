TOOL    ?= reloader
K8S     ?=
BACKEND ?= apiserver
ARGS    ?=

# Without Go plugins, which kustomize would link in, the program is smaller and needs no C linker.
TAGS := kustomize_disable_go_plugin_support

export PATH := $(CURDIR)/bin/tools/bin:$(PATH)

GO_TARGETS := build test test-kind soak lint generate bench survey dist

# Tools and servers are compiled with these flags too, so all share Go's cache. Debug data only costs time.
$(GO_TARGETS): export CGO_ENABLED := 0
$(GO_TARGETS): export GOFLAGS := $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false -tags=$(TAGS)

# Collecting less garbage saves the compiler a quarter of its time.
FAST := GOGC=400 GOMEMLIMIT=2GiB

# The packages that start goroutines, or are called from many. The suites' own test takes the driver through a whole run.
CONCURRENT = $(shell go list ./suites ./cmd/... ./clusters/... ./framework/matrix/... ./framework/record/... ./framework/report ./framework/tool/...)

.PHONY: conformance $(GO_TARGETS)

conformance: build
	bin/kubeskew run '$(TOOL)' --backend '$(BACKEND)' $(if $(K8S),--k8s '$(K8S)') $(ARGS)

build:
	$(FAST) go build -ldflags='-s -w' -o bin/kubeskew ./cmd/kubeskew

test: build
	scripts/tools.sh actionlint chromium helm helm-3.9 jq kubectl kustomize shellcheck xmllint
	go test -timeout 80m -parallel 4 $(filter-out $(CONCURRENT),$(shell go list ./...))
	CGO_ENABLED=1 go test -timeout 80m -race $(CONCURRENT)

test-kind: build
	scripts/tools.sh helm helm-3.9
	go test -tags $(TAGS),kind -timeout 180m $(ARGS) ./e2e/kind/...

FUZZ = go test -run '^$$' -fuzztime 15s -fuzzminimizetime 2s -fuzz

soak: build
	go test -tags $(TAGS),soak -timeout 120m -count 1 -parallel 3 -v ./e2e/soak/...
	$(FUZZ) FuzzParse ./fixtures/fieldpath
	$(FUZZ) FuzzLoad ./framework/profile
	$(FUZZ) FuzzReadAndRender ./framework/report
	$(FUZZ) FuzzRecording ./framework/judge

generate:
	go run ./scripts/generate

lint:
	scripts/tools.sh golangci-lint shellcheck
	GOGC=200 scripts/lint.sh $(TAGS),kind,soak

bench: build
	scripts/tools.sh etcd
	go run ./scripts/bench $(ARGS)

survey: build
	go run ./scripts/survey $(ARGS)

dist:
	$(FAST) scripts/dist.sh $(PLATFORMS)
