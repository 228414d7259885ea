TOOL    ?= reloader
K8S     ?=
BACKEND ?= apiserver
ARGS    ?=

# Without Go plugins, which kustomize would link in, the program is smaller and needs no C linker.
TAGS := kustomize_disable_go_plugin_support

export PATH := $(CURDIR)/bin/tools/bin:$(PATH)

.PHONY: conformance build test test-kind soak lint generate bench dist

conformance: build
	bin/kubeskew run '$(TOOL)' --backend '$(BACKEND)' $(if $(K8S),--k8s '$(K8S)') $(ARGS)

build:
	go build -tags $(TAGS) -ldflags='-s -w' -o bin/kubeskew ./cmd/kubeskew

test: build
	scripts/tools.sh actionlint chromium helm jq kubectl kustomize shellcheck xmllint
	go test -tags $(TAGS) -timeout 80m ./...

test-kind:
	go test -tags $(TAGS),kind -timeout 120m ./e2e/kind/...

FUZZ = go test -tags $(TAGS) -run '^$$' -fuzztime 15s -fuzzminimizetime 2s -fuzz

soak: build
	go test -tags $(TAGS),soak -timeout 120m -count 1 -parallel 3 -v ./e2e/soak/...
	$(FUZZ) FuzzParse ./fixtures/fieldpath
	$(FUZZ) FuzzLoad ./framework/profile
	$(FUZZ) FuzzReadAndRender ./framework/report

generate:
	go run ./scripts/generate

lint:
	scripts/tools.sh golangci-lint shellcheck
	scripts/lint.sh

bench: build
	scripts/tools.sh etcd
	go run ./scripts/bench $(ARGS)

dist:
	scripts/dist.sh $(PLATFORMS)
