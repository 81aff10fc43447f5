package property

// mostLevels is what a chain of 100 snapshots takes. Ansible walks a value by recursion, and fails on a much deeper one.
const mostLevels = 202

// TooDeep reports whether Ansible could fail on plain data that lies below that many levels.
func TooDeep(value any, levelsAbove int) bool {
	if levelsAbove > mostLevels {
		return true
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if TooDeep(item, levelsAbove+1) {
				return true
			}
		}
	case map[string]any:
		for _, member := range value {
			if TooDeep(member, levelsAbove+1) {
				return true
			}
		}
	case interface{ Value() any }:
		return TooDeep(value.Value(), levelsAbove)
	}
	return false
}
