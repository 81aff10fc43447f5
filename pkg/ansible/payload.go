package ansible

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"settle/pkg/ansible/mask"
	"settle/pkg/ansible/python"
)

const maxPayloadBytes = 16 << 20

// control is what Ansible and the launcher send beside the options.
type control struct {
	CheckMode bool `option:"_ansible_check_mode"`
	Diff      bool `option:"_ansible_diff"`
	NoLog     bool `option:"_ansible_no_log"`
	Verbosity int  `option:"_ansible_verbosity"`
	// Timeout is the seconds left until Ansible gives up on the task.
	Timeout     float64           `option:"_settle_timeout"`
	Environment map[string]string `option:"_settle_environment"`
	// Progress asks a worker for lines to show.
	Progress bool `option:"_settle_progress"`
	// Stretch is the same for tasks between which no task of another collection has run.
	Stretch string `option:"_settle_stretch"`
	Files   []File `option:"_settle_files"`
}

// readPayload splits Ansible's args JSON into the control keys and the task's own arguments.
func readPayload(input io.Reader) (control, python.Object, error) {
	var settings control
	all, err := readObject(input)
	if err != nil {
		return settings, nil, err
	}
	if wrapped, ok := all.Get("ANSIBLE_MODULE_ARGS").(python.Object); ok {
		all = wrapped
	}
	var internal, arguments python.Object
	for _, m := range all {
		if strings.HasPrefix(m.Key, "_ansible_") || strings.HasPrefix(m.Key, "_settle_") {
			internal = append(internal, m)
		} else {
			arguments = append(arguments, m)
		}
	}
	reader := binder{secrets: new(mask.Secrets)}
	target := reflect.ValueOf(&settings).Elem()
	reader.bindStruct("", sharedOptionsOf(target.Type()), internal, target)
	return settings, arguments, reader.err()
}

func readObject(input io.Reader) (python.Object, error) {
	text, err := io.ReadAll(io.LimitReader(input, maxPayloadBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the arguments: %w", err)
	case len(text) > maxPayloadBytes:
		return nil, fmt.Errorf("the arguments are over %d MiB", maxPayloadBytes>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the arguments are empty; give a JSON object of options")
	case !utf8.Valid(text):
		return nil, errors.New("the arguments are not UTF-8 text")
	}
	value, err := python.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("the arguments are not usable JSON: %w", err)
	}
	all, ok := value.(python.Object)
	if !ok {
		return nil, errors.New("the arguments must be a JSON object of options")
	}
	return all, nil
}
