package ansible

// Problem is a bad value within an option that is flagged deferred.
type Problem struct {
	// Path names the value, such as disk[0].size. For the error of a Validate, it names that struct.
	Path string
	// Text is the whole sentence, which starts with the path.
	Text string
}

// Deferrer is an options struct with options flagged deferred, which only some runs use. A bad value within one is
// left unset and does not stop the run. Defer gets the problems before Validate is called, and the module must
// refuse those whose values the run would use. An unknown key is refused at once, as elsewhere.
type Deferrer interface{ Defer(problems []Problem) }

// badValue reports a value that is refused or missing.
func (b *binder) badValue(path, text string) {
	if b.deferring {
		b.deferred = append(b.deferred, Problem{path, text})
	} else {
		b.problem("%s", text)
	}
}
