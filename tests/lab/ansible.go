package lab

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Tarball is the Galaxy artifact for this platform. scripts/test.sh builds it once for all packages.
var Tarball = Shared(func(t T) string {
	if built := os.Getenv("SETTLE_TEST_TARBALL"); built != "" {
		return built
	}
	dir := t.TempDir()
	Output(t, Dist(t, dir))
	found, _ := filepath.Glob(filepath.Join(dir, "*.tar.gz"))
	return found[0]
})

// Dist prepares the command that packs the collection for this platform into dir, with quick compression.
func Dist(t T, dir string) *exec.Cmd {
	SystemTool(t, "xz", "xz")
	pack := exec.Command(filepath.Join(Root(t), "scripts", "dist.sh"), dir, runtime.GOOS+"/"+runtime.GOARCH)
	pack.Env = append(os.Environ(), "XZ_LEVEL=0", "GALAXY="+Tool(t, "ansible", "ansible-galaxy"))
	return pack
}

// Collections is a folder outside the checkout in which Tarball is installed.
var Collections = Shared(func(t T) string {
	return CurrentAnsible(t).Install(t, Tarball(t))
})

// Ansible is one installation of ansible-core.
type Ansible struct {
	// Bin is the folder of its programs.
	Bin string
}

// CurrentAnsible is conda-forge's ansible-core 2.20.
func CurrentAnsible(t T) Ansible {
	t.Helper()
	return Ansible{filepath.Dir(Tool(t, "ansible", "ansible-playbook"))}
}

// OldestAnsible is Debian's ansible-core 2.14.
func OldestAnsible(t T) Ansible {
	t.Helper()
	return Ansible{filepath.Dir(SystemTool(t, "debian-ansible", "/usr/bin/ansible-playbook"))}
}

// KollaAnsible is conda-forge's ansible-core 2.17.6, a release that kolla-ansible 2025.1 accepts.
func KollaAnsible(t T) Ansible {
	t.Helper()
	return olderAnsible("2.17")(t)
}

func olderAnsible(release string) func(T) Ansible {
	return func(t T) Ansible {
		t.Helper()
		return Ansible{filepath.Dir(Tool(t, "ansible-"+release, "ansible-playbook"))}
	}
}

// Ansibles finds each release of ansible-core that the docs name as tested, by its minor version.
var Ansibles = map[string]func(T) Ansible{
	"2.14": OldestAnsible,
	"2.15": olderAnsible("2.15"),
	"2.16": olderAnsible("2.16"),
	"2.17": KollaAnsible,
	"2.19": olderAnsible("2.19"),
	"2.20": CurrentAnsible,
}

// EachAnsible runs test on each of Ansibles, as parallel subtests.
func EachAnsible(t *testing.T, test func(*testing.T, Ansible)) {
	for release, find := range Ansibles {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			test(t, find(t))
		})
	}
}

// PeerAnsible is conda-forge's full ansible, which has the Python modules that ours replace.
func PeerAnsible(t T) Ansible {
	t.Helper()
	return Ansible{filepath.Dir(Tool(t, "peers", "ansible-playbook"))}
}

// home is kept between playbooks, so that only the first has a cold launcher cache.
var home = Shared(T.TempDir)

// Command prepares one of Ansible's programs, in a scratch folder and with no settings of the developer's.
func (a Ansible) Command(t T, program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(a.Bin, program), args...)
	command.Dir = t.TempDir()
	command.Env = append(Environment(t),
		"HOME="+home(t), "ANSIBLE_CONFIG="+WriteFile(t, filepath.Join(command.Dir, "ansible.cfg"), ""),
		"ANSIBLE_PIPELINING=true", "ANSIBLE_LOCALHOST_WARNING=false", "ANSIBLE_INVENTORY_UNPARSED_WARNING=false",
		"ANSIBLE_PYTHON_INTERPRETER=auto_silent", "ANSIBLE_REMOTE_TMP="+filepath.Join(home(t), "tmp"))
	tieToParent(command)
	return command
}

// Install installs a collection from a tarball or a git URL, and returns the folder that holds it.
func (a Ansible) Install(t T, source string) string {
	t.Helper()
	dir := t.TempDir()
	Output(t, a.Command(t, "ansible-galaxy", "collection", "install", "--offline", "-p", dir, source))
	return dir
}

// Playbook is one run of ansible-playbook with the collection installed.
type Playbook struct {
	// Text is the playbook's YAML. Without it, Path is a file or a playbook's name in the collection.
	Text, Path string
	// Inventory is YAML. Without it there is only the implicit localhost.
	Inventory string
	// Vars are extra variables. They go through a file, so secrets stay out of the command line.
	Vars Args
	// Flags and Env are added to the command.
	Flags, Env []string
	// Collections replaces the shared installation.
	Collections string
	// Show prints the output as it comes.
	Show bool
}

// Play runs a playbook that must succeed, and returns its output.
func (a Ansible) Play(t T, playbook Playbook) string {
	t.Helper()
	output, err := a.Try(t, playbook)
	if err != nil && playbook.Show {
		t.Fatalf("ansible-playbook: %v", err)
	} else if err != nil {
		t.Fatalf("ansible-playbook: %v\n%s", err, output)
	}
	return output
}

// Try runs a playbook that may fail.
func (a Ansible) Try(t T, playbook Playbook) (string, error) {
	t.Helper()
	command := a.PlaybookCommand(t, playbook)
	var output bytes.Buffer
	command.Stdout = &output
	if playbook.Show {
		command.Stdout = io.MultiWriter(&output, os.Stdout)
	}
	command.Stderr = command.Stdout
	err := command.Run()
	return output.String(), err
}

// PlaybookCommand prepares a playbook's command without starting it.
func (a Ansible) PlaybookCommand(t T, playbook Playbook) *exec.Cmd {
	t.Helper()
	command := a.Command(t, "ansible-playbook", playbook.Flags...)
	file := func(name, content string) string { return WriteFile(t, filepath.Join(command.Dir, name), content) }
	if playbook.Inventory != "" {
		command.Args = append(command.Args, "-i", file("inventory.yml", playbook.Inventory))
	}
	if playbook.Vars != nil {
		command.Args = append(command.Args, "-e", "@"+file("vars.json", JSON(t, playbook.Vars)))
	}
	if playbook.Text != "" {
		playbook.Path = file("playbook.yml", strings.TrimLeft(playbook.Text, "\n"))
	}
	if playbook.Collections == "" {
		playbook.Collections = Collections(t)
	}
	command.Args = append(command.Args, playbook.Path)
	command.Env = append(append(command.Env, "ANSIBLE_COLLECTIONS_PATH="+playbook.Collections), playbook.Env...)
	return command
}
