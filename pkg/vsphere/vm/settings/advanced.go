// Package settings reads the keys and texts that a VM carries, tells which of them are secret, and masks those.
// It also plans custom attributes.
package settings

import (
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

// IsBoolean reports whether a .vmx file reads text as true or false.
func IsBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// Index holds a VM's advanced settings by their keys in lower case.
type Index map[string]*types.OptionValue

// IndexOf leaves out the settings that have no value.
func IndexOf(settings []types.BaseOptionValue) Index {
	index := make(Index, len(settings))
	for _, entry := range settings {
		if entry := entry.GetOptionValue(); entry.Value != nil {
			index[strings.ToLower(entry.Key)] = entry
		}
	}
	return index
}

// Find finds a setting, and gives its key as the VM spells it.
func (i Index) Find(key string) (spelling, value string) {
	if entry := i[strings.ToLower(key)]; entry != nil {
		return entry.Key, fmt.Sprint(entry.Value)
	}
	return key, ""
}

// SettingOf is Find for a single setting.
func SettingOf(settings []types.BaseOptionValue, key string) (spelling, value string) {
	return IndexOf(settings).Find(key)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// SameText compares as text comes back from the server, whose XML parser may have evened out the line ends.
func SameText(a, b string) bool {
	return lineEnds.Replace(a) == lineEnds.Replace(b)
}
