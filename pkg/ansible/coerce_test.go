package ansible_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

// everyType mirrors SPEC in testdata/validate.py.
type everyType struct {
	Str     *string        `option:"Str"`
	Path    *string        `option:"Path,path"`
	Int     *int64         `option:"Int"`
	Float   *float64       `option:"Float"`
	Bool    *bool          `option:"Bool"`
	Strings []string       `option:"Strings"`
	Ints    []int          `option:"Ints"`
	Dict    map[string]any `option:"Dict"`
	Raw     any            `option:"Raw"`
	Choice  *string        `option:"Choice" choices:"present,absent,1"`
	Nested  *struct {
		Size int `option:"Size" default:"3" aliases:"bytes"`
	} `option:"Nested"`
}

var typedValues = []string{
	`null`, `true`, `false`, `0`, `1`, `2`, `-7`, `1.0`, `0.0`, `1.5`, `1e3`, `1e-7`, `1e16`, `4294967296`,
	`""`, `" "`, `"4"`, `" 4 "`, `"+4"`, `"-4"`, `"04"`, `"4.0"`, `"4.5"`, `".5"`, `"5."`, `"1e2"`, `"1_000"`, `"0x10"`, `"4Gi"`, `"1,5"`,
	`"yes"`, `"No"`, `"on"`, `"OFF"`, `"True"`, `"false"`, `"y"`, `"n"`, `"t"`, `"f"`, `"1"`, `"0"`, `"1.0"`, `" yes "`, `"maybe"`, `"None"`,
	`"present"`, `"Present"`, `"a,b"`, `"a, b"`, `"a,,b"`, `"1,2"`, `"é ü"`,
	`"~"`, `"~/x"`, `"~root/x"`, `"~no-such-user/x"`, `"a/~"`, `"$PLACE/x"`, `"${PLACE}x"`, `"$UNSET_PLACE/x"`, `"$"`,
	`"a=1"`, `"a=1 b=2"`, `"a=1,b=2"`, `"a=1, b=2"`, `"a='x y' b=\"p,q\""`, `"a=b=c"`, `"a="`, `"a=x\\ y"`, `"a=1 b"`,
	`"{}"`, `"{\"a\": 1}"`, `"{\"a\": {\"b\": [1, null]}}"`, `"{'a': 'x', 'b': True, 'c': None,}"`, `"{broken"`, `"[1, 2]"`, `"Size=5"`,
	`"{u'VM Network':u'DMZ'}"`, `"{u\"a\": U'you', 'u': 'u'}"`, `"{u'caf\\xe9': u\"it\\'s\", 'a': '\\\\x41 \\d'}"`, `"{menu'a': 1}"`,
	`[]`, `["a"]`, `[1, "2"]`, `[1.5, true]`, `[["a"]]`, `["it's", "say \"hi\""]`, `[{"a": 1}]`,
	`{}`, `{"a": 1}`, `{"b": "x", "a": [true, null]}`, `{"Size": "5"}`, `{"bytes": 6}`, `{"Size": 5, "bytes": 6}`, `{"Size": "many"}`,
}

func TestCoercionAgreesWithAnsible(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	t.Setenv("PLACE", "/srv")
	module := echo[everyType]()
	var pairs [][2]any
	for _, option := range module.Options() {
		for _, value := range typedValues {
			if option.Name != "log_file" {
				pairs = append(pairs, [2]any{option.Name, json.RawMessage(value)})
			}
		}
	}
	validator := exec.Command(lab.Tool(t, "ansible", "python3"), "testdata/validate.py")
	validator.Stdin, validator.Stderr = strings.NewReader(lab.JSON(t, pairs)), os.Stderr
	output, err := validator.Output()
	lab.Must(t, err)
	verdicts := gjson.ParseBytes(output).Array()
	if len(verdicts) != len(pairs) {
		t.Fatalf("%d verdicts for %d inputs", len(verdicts), len(pairs))
	}
	for i, verdict := range verdicts {
		name, value := pairs[i][0].(string), pairs[i][1]
		result := executeText(module, fmt.Sprintf(`{%q: %s}`, name, value))
		got, want := "refused", "refused"
		if !result.Get("failed").Bool() {
			got = lab.JSON(t, result.Get("got."+name).Value())
		}
		if !verdict.Get("refused").Bool() {
			want = lab.JSON(t, verdict.Get("value").Value())
		}
		// Ansible holds null to an option's choices. Here null is always unset.
		if got != want && (name != "Choice" || got != "null") {
			t.Errorf("%s: %s gives %s, and in Ansible %s", name, value, got, want)
		}
	}
	t.Logf("%d inputs", len(pairs))
}
