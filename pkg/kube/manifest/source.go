// Package manifest turns what a user gives as definition, src or template into Kubernetes objects.
package manifest

import (
	"context"
	"errors"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
)

// Source is the options that give objects. Embedding it also keeps their Secrets out of the invocation.
type Source struct {
	Definition any     `option:"resource_definition" aliases:"definition,inline" excludes:"src" doc:"The objects, as a dictionary, YAML or JSON text with any number of documents, or a list of those. Its values win over kind, api_version, name and namespace."`
	Src        *string `option:"src" doc:"A YAML or JSON file with the objects, or its http or https URL. On a local connection it is looked up under files/, and may be vaulted. Otherwise it is a path on the host that runs the task."`

	// texts holds each text of the definition that was parsed for the invocation.
	texts map[string]stream
}

// Templated is Source with the option template, which the action plugin renders.
type Templated struct {
	Source
	Template any `option:"template" excludes:"resource_definition,src" doc:"A Jinja template of the objects, or a list of them, looked up under templates/ on the controller. Each is a path, or a dictionary with path and any of newline_sequence, variable_start_string, variable_end_string, block_start_string, block_end_string, trim_blocks (true by default) and lstrip_blocks."`
}

// Defaults are the task's options that fill what a document leaves out.
type Defaults struct{ APIVersion, Kind, Name, Namespace, GenerateName string }

func (d Defaults) nameOneObject() bool { return d.Kind != "" && (d.Name != "" || d.GenerateName != "") }

// Load gives every object in order, or an error before any is used. With no source, the defaults alone make one
// document, which may have no name. An empty source gives none, unless the defaults name one object.
// The error of a src that does not exist is ansible.Missing.
func (s *Source) Load(ctx context.Context, run *ansible.Run, defaults Defaults) ([]Document, error) {
	all := collector{run: run, defaults: defaults}
	var err error
	switch {
	case s.Src != nil && *s.Src != "":
		err = all.addSrc(ctx, *s.Src)
	case s.Definition == nil && s.Src == nil, isEmpty(s.Definition) && defaults.nameOneObject():
		if defaults.Kind == "" {
			return nil, ansible.Failf(ansible.OpValidate, "the task names no object; give kind, or a definition")
		}
		err = all.addObject(jsontree.Tree{}, "the task", defaults)
	case s.Src != nil:
		err = errors.New("src is empty; give a path or a URL")
	default:
		err = s.addDefinition(&all, s.Definition, "definition")
	}
	return all.finish(err)
}

// Load is Source.Load, or gives the objects of the rendered templates.
func (t *Templated) Load(ctx context.Context, run *ansible.Run, defaults Defaults) ([]Document, error) {
	if t.Template == nil || isEmpty(t.Template) && defaults.nameOneObject() {
		return t.Source.Load(ctx, run, defaults)
	}
	rendered := run.Files("template")
	if len(rendered) == 0 && !isEmpty(t.Template) {
		return nil, ansible.Failf(ansible.OpValidate, "template needs the collection's action plugin, which did not run; "+
			"give definition: \"{{ lookup('template', ...) }}\" instead")
	}
	all := collector{run: run, defaults: defaults}
	for _, file := range rendered {
		if err := all.addStream(parse(file.Content), "the output of "+file.Name); err != nil {
			return all.finish(err)
		}
	}
	return all.finish(nil)
}

func (s *Source) addDefinition(all *collector, value any, where string) error {
	switch value := value.(type) {
	case string:
		return all.addStream(s.parsed(value), where)
	case []any:
		for i, item := range value {
			if err := s.addDefinition(all, item, fmt.Sprintf("%s[%d]", where, i)); err != nil {
				return err
			}
		}
		return nil
	}
	return all.add(value, where, all.defaults)
}

// parsed spares the second parse of a text. It hands each one out once, since the caller edits the objects.
func (s *Source) parsed(text string) stream {
	known, ok := s.texts[text]
	if !ok {
		return parse([]byte(text))
	}
	delete(s.texts, text)
	return known
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case jsontree.Tree:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}
