package k8scp

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// remotePath is a path in the container. Its first part is "" or ".", so that no program takes it for an option.
// It keeps each "..", which may follow a link.
type remotePath []string

func parseRemote(text string) remotePath {
	start := "."
	if strings.HasPrefix(text, "/") {
		start = ""
	}
	parts := slices.DeleteFunc(strings.Split(text, "/"), func(part string) bool { return part == "" || part == "." })
	return append(remotePath{start}, parts...)
}

func (p remotePath) String() string {
	if len(p) == 1 {
		return p[0] + "/"
	}
	return strings.Join(p, "/")
}

// survey is what the container has, and what is at a path there.
type survey struct {
	shell bool
	// tools has the programs that the shell has found. With no shell it can have only tar.
	tools            []string
	exists, isFolder bool
	// mode is a file's, if stat has told it.
	mode fs.FileMode
	// depth counts the last parts of the path that lie below a folder which is known to exist.
	depth int
}

func (s survey) has(tools ...string) bool {
	return !slices.ContainsFunc(tools, func(tool string) bool { return !slices.Contains(s.tools, tool) })
}

const surveyScript = `
for tool in tar mkdir mv rm head; do command -v $tool >/dev/null && echo tool=$tool; done
folder=$1 depth=0
until [ -d "$folder/" ] || [ "$folder" = "${folder%/*}" ]; do folder=${folder%/*} depth=$((depth + 1)); done
echo depth=$depth
[ ! -e "$1" ] || { echo exists; stat -L -c mode=%a "$1" || :; }`

func (r *remote) survey(ctx context.Context, path remotePath) (survey, error) {
	seen := survey{shell: true, mode: 0o666}
	text, err := r.text(ctx, script(surveyScript, path.String()))
	if lacksProgram(err) {
		return r.surveyWithoutShell(ctx, path)
	}
	if err != nil {
		return seen, r.pod.Explain(r.Container, fmt.Errorf("cannot run a command in %s: %w", r, err))
	}
	for _, line := range strings.Fields(text) {
		switch key, value, _ := strings.Cut(line, "="); key {
		case "tool":
			seen.tools = append(seen.tools, value)
		case "depth":
			depth, _ := strconv.Atoi(value)
			seen.depth, seen.isFolder = min(max(depth, 0), len(path)-1), depth == 0
		case "exists":
			seen.exists = true
		case "mode":
			if mode, err := strconv.ParseUint(value, 8, 32); err == nil {
				seen.mode = fs.FileMode(mode).Perm()
			}
		}
	}
	return seen, nil
}

func (r *remote) surveyWithoutShell(ctx context.Context, path remotePath) (seen survey, err error) {
	seen.mode = 0o666
	exists := func(name string) (bool, error) {
		return r.anySucceeds(ctx, program("test", "-e", name), program("find", name, "-prune"), program("tar", "-cf", "/dev/null", "--no-recursion", name))
	}
	if seen.exists, err = exists(path.String()); seen.exists {
		seen.isFolder, err = exists(path.String() + "/.")
	}
	if err != nil {
		return seen, err
	}
	for !seen.isFolder && seen.depth < len(path)-1 && path[len(path)-1-seen.depth] != ".." {
		seen.depth++
	}
	switch err := r.read(ctx, program("tar", "--version")); {
	case lacksProgram(err):
	case err == nil || exitOf(err) != nil:
		seen.tools = []string{"tar"}
	default:
		return seen, err
	}
	return seen, nil
}
