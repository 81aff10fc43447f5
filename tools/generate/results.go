package main

import "settle/pkg/ansible"

func resultsPage() string {
	p := newPage("Results")
	p.add("Every module returns these keys, whether it succeeds or fails. Its [own page](modules/README.md) has the others.")
	p.results(bare.Returns())
	p.add("Ansible's usual keys are there too: `failed` always, `warnings` if there are any, `diff` under `--diff`, " +
		"and `invocation` once the arguments were accepted. [Causes](causes.md) lists the values of `diagnosis.cause`.")

	p.add("## The step that failed", "After a failure, `op` is the name of the write that failed, or one of these steps.")
	p.table([][]string{
		{code("launch"), "The launcher could not start the module, or the module ended without a result."},
		{code(ansible.OpArgs), "The task's arguments are not valid."},
		{code(ansible.OpConnect), "The module could not reach the server, or could not log in."},
		{code(ansible.OpLookup), "It could not find or read something that the task names."},
		{code(ansible.OpValidate), "It read the server, and refused what the task asks for."},
		{code(ansible.OpWait), "What it waited for cannot happen, or did not happen in time."},
	}, "`op`", "Meaning")

	p.add("## The outcome of a write", "Each entry of `ops` is one write. The outcomes alone decide `changed` and `change_applied`, "+
		"so both tell the truth after a failure too.")
	p.table([][]string{
		{code("applied"), "The write took effect. With `partial: true`, it failed after a part of it had.", "true", "true"},
		{code("failed"), "The server refused it, or a later read showed that it had no effect.", "", ""},
		{code("unknown"), "The module could not learn whether it took effect. Run the task again.", "true", ""},
		{code("planned"), "In check mode, a real run would make this write.", "true", ""},
	}, "`outcome`", "Meaning", "Makes `changed`", "Makes `change_applied`")
	return p.String()
}
