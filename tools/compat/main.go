// Command compat fails if anything that was released is gone or has changed: exported Go, options, results,
// role variables and make targets. With -record it writes down what a commit released.
//
// It is a Go module of its own, so that its dependencies stay out of the product's.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	checkout      = "../.."
	interfaceFile = "released/interface.txt"
	apiFolder     = "released/go"
)

func main() {
	log.SetFlags(0)
	commit := flag.String("record", "", "replace the baselines with what this `commit` has")
	flag.Parse()
	if *commit != "" {
		if err := record(*commit); err != nil {
			log.Fatal(err)
		}
		return
	}
	problems, err := check()
	if err != nil {
		log.Fatal(err)
	}
	if len(problems) > 0 {
		log.Fatalf("these changes break users of the last release:\n%s", strings.Join(problems, "\n"))
	}
	fmt.Println("nothing that was released has changed")
}

func check() ([]string, error) {
	released, err := os.ReadFile(interfaceFile)
	if err != nil {
		return nil, err
	}
	current, err := interfaceOf(checkout)
	if err != nil {
		return nil, err
	}
	broken, err := brokenAPI(apiFolder, checkout)
	return slices.Concat(brokenInterface(strings.Split(string(released), "\n"), current), broken), err
}

func record(commit string) error {
	tree, err := os.MkdirTemp("", "released")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(tree) }()
	unpack := exec.Command("bash", "-o", "pipefail", "-c", `git -C "$1" archive --end-of-options "$2" | tar -x -C "$3"`, "bash", checkout, commit, tree)
	if output, err := unpack.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot unpack %s: %s", commit, output)
	}
	facts, err := interfaceOf(tree)
	if err != nil {
		return err
	}
	stubs, err := apiOf(tree)
	if err != nil {
		return err
	}
	notice := "Generated from commit " + commit + " by `make released`. Do not edit.\n"
	files := map[string]string{interfaceFile: "# " + notice + strings.Join(facts, "\n") + "\n"}
	for path, stub := range stubs {
		files[filepath.Join(apiFolder, path+".txt")] = "// " + notice + stub
	}
	if err := os.RemoveAll(apiFolder); err != nil {
		return err
	}
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
