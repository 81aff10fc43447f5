PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64
SETTLE_TOOLS ?= $(CURDIR)/.tools
# The user's own Ansible installs the collection, so that it lands where their playbooks look.
GALAXY ?= $(or $(shell command -v ansible-galaxy),$(SETTLE_TOOLS)/ansible/bin/ansible-galaxy)
VERSION := $(shell sed -n 's/^version: //p' galaxy.yml)
TARBALL := dist/settle-infra-$(VERSION).tar.gz
MODULES := $(filter-out bundle catalog,$(notdir $(wildcard modules/*)))
LINT := $(SETTLE_TOOLS)/lint/bin

# One set of build flags for everything, so that each dependency is compiled once.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath -buildvcs=false
export SETTLE_TOOLS GALAXY

.PHONY: build dist install generate lint test demo demo-openstack demo-rook compare bench clean

build:
	go build -ldflags='-s -w' -o bin/ $(addprefix ./modules/,$(MODULES))

dist:
	@scripts/tools.sh xz $(if $(wildcard $(GALAXY)),,ansible)
	scripts/dist.sh dist $(PLATFORMS)

install: dist
	$(GALAXY) collection install --force $(if $(COLLECTIONS_PATH),-p $(COLLECTIONS_PATH)) $(TARBALL)

generate:
	go run ./tools/generate

lint:
	@scripts/tools.sh lint ansible-lint
	go run ./tools/generate -check
	go vet ./...
	$(LINT)/golangci-lint run
	$(LINT)/ruff check .
	$(LINT)/ruff format --check .
	$(LINT)/mypy
	scripts/ansible-lint.sh

test:
	@scripts/tools.sh xz time ansible debian-ansible ssh kube servers
	go build ./...
	@# One package at a time: each keeps two cores busy, and real servers that are starved miss their own timers.
	go test -p=1 -count=1 -timeout=20m $(TESTFLAGS) ./...

demo:
	@scripts/tools.sh xz ansible kube
	go run ./tests/demo/vmware
	go run ./tests/demo/kube

demo-openstack:
	@scripts/tools.sh xz ansible servers
	go run ./tests/demo/openstack

demo-rook:
	@scripts/tools.sh xz ansible kube servers
	go run ./tests/demo/rook

compare:
	@scripts/tools.sh xz ansible peers pyvmomi
	go run ./tests/compare

bench:
	@scripts/tools.sh xz time ansible peers pyvmomi ssh kube servers
	go run ./tests/bench $(BENCHFLAGS)

clean:
	rm -rf bin dist
