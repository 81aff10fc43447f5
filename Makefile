PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64
SETTLE_TOOLS ?= $(CURDIR)/.tools
# The user's own Ansible installs the collection, so that it lands where their playbooks look.
GALAXY ?= $(or $(shell command -v ansible-galaxy),$(SETTLE_TOOLS)/ansible/bin/ansible-galaxy)
VERSION := $(shell sed -n 's/^version: //p' galaxy.yml)
TARBALL := dist/settle-infra-$(VERSION).tar.gz
MODULES := $(filter-out vmware_vm_inventory k8s_lookup,$(notdir $(wildcard modules/*)))
LINT := $(SETTLE_TOOLS)/lint/bin
# The commit of the last release, which `make released` records and `make compat` holds this one to.
RELEASED := 7357035
UNIT := ./pkg/... ./modules/... ./cmd/... ./tools/... ./tests/manual
RACED := ./tests/integration/vsphere
# The detector slows these tests of it fivefold. They run one task at a time, on large recordings or on many random options.
NOT_RACED := 'Recorded|Vendors|RandomOptions'
# `make lint` runs vet. Here it would analyse every dependency again, for each set of build flags.
QUICK_TEST = go test -vet=off $(TESTFLAGS)
# One package at a time, since real servers that are starved miss their own timers. scripts/test.sh pairs those that
# suit each other. Within one, most tests wait for a server, so four run at once.
GO_TEST = go test -vet=off -p=1 -count=1 -parallel=4 -timeout=30m $(TESTFLAGS)
CONFORMANCE = $(GO_TEST) ./tests/conformance
# The detector needs cgo, and so a C compiler. What the tests build does not, and so comes from the cache.
# Without the option, each test binary sleeps for a second at its end.
RACE := -race -exec='env CGO_ENABLED=0 GORACE=atexit_sleep_ms=0'
RACE_UNIT = CGO_ENABLED=1 $(QUICK_TEST) $(RACE) -count=1 $(UNIT)
RACE_VSPHERE = CGO_ENABLED=1 $(GO_TEST) $(RACE) -skip $(NOT_RACED) $(RACED)
# The packages that scripts/test.sh runs by name. Any other below tests/ is in the suite "others".
SYSTEMS := k8s kube launcher openstack rook
NAMED := $(SYSTEMS:%=./tests/integration/%) ./tests/conformance $(RACED) $(UNIT)
WITH_TESTS := -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}'

# One set of build flags for everything, so that each dependency is compiled once.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath -buildvcs=false
export SETTLE_TOOLS GALAXY

.PHONY: build dist galaxy install generate lint compat released unit race compile-race test test-launcher test-kube test-vsphere test-vcenter test-openstack test-rook demo demo-openstack demo-rook compare bench clean

build:
	scripts/standalone.sh bin $(MODULES)

dist:
	@scripts/tools.sh xz $(if $(wildcard $(GALAXY)),,ansible)
	scripts/dist.sh dist $(PLATFORMS)

# The set to publish: settle.infra with linux/amd64, and a companion collection for each other platform.
galaxy:
	@scripts/tools.sh xz $(if $(wildcard $(GALAXY)),,ansible)
	scripts/dist.sh --galaxy dist linux/amd64 $(filter-out linux/amd64,$(PLATFORMS))

install: dist
	$(GALAXY) collection install --force $(if $(COLLECTIONS_PATH),-p $(COLLECTIONS_PATH)) $(TARBALL)

generate:
	go run ./tools/generate

lint:
	@scripts/tools.sh lint ansible-lint
	go run ./tools/generate -check
	$(LINT)/golangci-lint run
	$(LINT)/ruff check .
	$(LINT)/ruff format --check .
	$(LINT)/mypy
	scripts/ansible-lint.sh

compat:
	go run ./tools/compat

released:
	go run ./tools/compat -record $(RELEASED)

unit:
	$(QUICK_TEST) $(UNIT)

race:
	@scripts/tools.sh xz time every-ansible
	$(RACE_UNIT)
	$(RACE_VSPHERE)

# Fills the build cache for `make race`.
compile-race:
	CGO_ENABLED=1 go list -race -test -export $(UNIT) $(RACED) >/dev/null

# DETECT_RACES=1 runs the unit and vSphere tests under the race detector, and not a second time without it.
test:
	@scripts/tools.sh xz time busybox every-ansible ssh kube servers
	scripts/test.sh

# The parts of `make test`. They install nothing.
$(SYSTEMS:%=suite-%):
	$(GO_TEST) ./tests/integration/$(@:suite-%=%)

suite-conformance:
	$(CONFORMANCE)

suite-others:
	go build ./...
	$(GO_TEST) $(filter-out $(shell go list $(NAMED)),$(shell go list $(WITH_TESTS) ./tests/...))

ifdef DETECT_RACES
suite-unit:
	$(RACE_UNIT)

suite-vsphere:
	$(RACE_VSPHERE)
	$(GO_TEST) -run $(NOT_RACED) $(RACED)
else
suite-unit:
	$(QUICK_TEST) -count=1 $(UNIT)

suite-vsphere:
	$(GO_TEST) $(RACED)
endif

test-launcher:
	@scripts/tools.sh xz every-ansible ssh kube servers
	$(GO_TEST) ./tests/integration/launcher

test-kube:
	@scripts/tools.sh xz time busybox ansible ansible-2.17 kube servers
	$(GO_TEST) ./tests/integration/kube ./tests/integration/k8s
	$(CONFORMANCE) -system=kube

test-vsphere:
	@scripts/tools.sh xz time every-ansible
	$(GO_TEST) ./tests/lab/vspherelab/... ./tests/integration/vsphere
	$(CONFORMANCE) -system=vsphere

# Runs vmware_guest on a real vCenter. docs/contributing/simulator.md lists the variables that it needs.
test-vcenter:
	go run ./tests/vcenter

test-openstack:
	@scripts/tools.sh xz time every-ansible servers
	$(GO_TEST) ./tests/integration/openstack
	$(CONFORMANCE) -system=openstack

test-rook:
	@scripts/tools.sh xz time ansible kube servers
	$(GO_TEST) ./tests/integration/rook
	$(CONFORMANCE) -system=rook

demo:
	@scripts/tools.sh xz ansible kube
	go run ./tests/demo/vsphere
	go run ./tests/demo/kube

demo-openstack:
	@scripts/tools.sh xz ansible servers
	go run ./tests/demo/openstack

demo-rook:
	@scripts/tools.sh xz ansible kube servers
	go run ./tests/demo/rook

compare:
	@scripts/tools.sh xz ansible peers pyvmomi kube servers
	go run ./tests/compare $(COMPAREFLAGS)

bench:
	@scripts/tools.sh xz time ansible peers pyvmomi ssh kube servers
	go run ./tests/bench $(BENCHFLAGS)

clean:
	rm -rf bin dist
