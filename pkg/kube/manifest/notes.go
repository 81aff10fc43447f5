package manifest

// Notes go on the page of each module that embeds Source.
var Notes = []string{
	"# Manifests\nThe module reads every document before it uses the first, and skips the empty ones. It replaces a `List`, or a kind that ends in `List` and has objects under `items`, by those items. They inherit its `apiVersion`, and the kind without `List`. An empty definition gives no object, unless `kind` and `name` name one.",
	"Text is JSON, or YAML 1.1 as Ansible reads it: `0644` is 420, `no` and `off` are false, `12:30` is 750, and `1e3` is text. A timestamp and a bare `=` stay text. Of two equal keys the last counts, with a warning. A `!!binary` value becomes base64 in a Secret's `data` and a ConfigMap's `binaryData`, and text elsewhere. A file is UTF-8, or UTF-16 with a byte order mark.",
	"The host that runs the task fetches a URL in `src`, in check mode too, and sends none of the cluster's credentials. It verifies TLS against its own trusted authorities or `SSL_CERT_FILE`, whatever `validate_certs` and `ca_cert` say, and uses `https_proxy`, `http_proxy` and `no_proxy`. It follows redirects, except from https to http, tries again for 15 seconds after a passing fault, and gives one try 2 minutes. A login goes in the URL.",
	"A file or a URL may have 16 MiB, and so may all of a task's arguments. Rendered templates and a vaulted `src` travel among those, and may have 12 MiB. A task may have 10,000 objects, nested 100 levels deep. The aliases of one text may stand for a million values, with 16 MiB of text.",
	"An error gives the document and the line, and never quotes the text. In `invocation`, a Secret has stars for its values, a text that holds a Secret, even in comments, appears as the list of its documents, and a text that cannot be parsed or repeats a key is all stars. A URL's password and query are masked.",
}

// TemplateNotes go on the page of each module that embeds Templated.
var TemplateNotes = []string{
	"# Templates\nThe controller renders `template` as `ansible.builtin.template` does, with `ansible_managed`, the `template_*` variables and a `#jinja2:` header. The file may be vaulted. `include` searches the template's folder, and then the role's and the playbook's, each with its `templates/`. The output is not templated again, and may be empty.",
	"An entry's settings, such as `variable_start_string`, apply to that template and its includes, and not to the templates within variables. `comment_start_string` and `comment_end_string` work too. If rendering fails, `msg` names the undefined variable, the unknown filter or the line, but quotes no text and no value.",
}
