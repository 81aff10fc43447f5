package vm

import "testing"

func TestUUIDsAsPeoplePasteThem(t *testing.T) {
	const clean = "42013f5a-0b1c-2d3e-4f50-617283940a1b"
	for name, row := range map[string]struct {
		typed   string
		want    UUID
		refused bool
	}{
		"the API's form":      {typed: clean, want: clean},
		"from a .vmx file":    {typed: "42 01 3f 5a 0b 1c 2d 3e-4f 50 61 72 83 94 0a 1b", want: clean},
		"from Windows":        {typed: "{42013F5A-0B1C-2D3E-4F50-617283940A1B}\n", want: clean},
		"an unset variable":   {typed: " "},
		"a digit is missing":  {typed: clean[1:], refused: true},
		"a name in its place": {typed: "web01", refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			var got UUID
			err := got.UnmarshalText([]byte(row.typed))
			if got != row.want || (err != nil) != row.refused {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestIdentity(t *testing.T) {
	for name, row := range map[string]struct {
		id              Identity
		label, subject  string
		byName, refused bool
	}{
		"a name":              {id: Identity{Name: "web"}, label: "web", subject: "web", byName: true},
		"a uuid and new name": {id: Identity{Name: "web", UUID: "42"}, label: "42", subject: "web"},
		"pyVmomi's moid":      {id: Identity{MOID: " vim.VirtualMachine:vm-7"}, label: "vm-7", subject: "vm-7"},
		"nothing":             {byName: true, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			id := &row.id
			if err := id.Validate(); (err != nil) != row.refused {
				t.Errorf("Validate gives %v", err)
			}
			if Label(id) != row.label || id.Subject() != row.subject || ByName(id) != row.byName {
				t.Errorf("label %q, subject %q, by name: %v", Label(id), id.Subject(), ByName(id))
			}
		})
	}
}
