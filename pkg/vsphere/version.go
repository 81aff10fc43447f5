package vsphere

import (
	"slices"
	"strconv"
	"strings"
)

// APIVersion is the version of a server's API, such as 8.0.3.0. A server refuses a whole request that has an element
// newer than that.
type APIVersion string

// APIVersion is the version of the server's API.
func (s *Session) APIVersion() APIVersion {
	return APIVersion(s.Content.About.ApiVersion)
}

// Before reports whether the version is older than another. One that cannot be read is taken as new.
func (v APIVersion) Before(other APIVersion) bool {
	numbers := v.numbers()
	return numbers[0] > 0 && slices.Compare(numbers, other.numbers()) < 0
}

func (v APIVersion) numbers() []int {
	numbers := make([]int, 4)
	for i, part := range strings.SplitN(string(v), ".", len(numbers)) {
		numbers[i], _ = strconv.Atoi(part)
	}
	return numbers
}
