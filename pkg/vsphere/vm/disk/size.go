package disk

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Size is a disk's size in KiB.
type Size int64

// mostKB is far over any disk, and far under what overflows when counted in bytes.
const mostKB = 1 << 45

// UnmarshalText reads a number and a unit, such as 10gb, 1.5 TB or 512Mi.
func (s *Size) UnmarshalText(text []byte) error {
	typed := strings.ToLower(strings.TrimSpace(string(text)))
	if typed == "" {
		return nil
	}
	if strings.HasPrefix(typed, "+") {
		return errors.New("must be the whole size that the disk is to have, and not an amount to add")
	}
	digits := strings.TrimRightFunc(typed, unicode.IsLetter)
	unit := strings.TrimSuffix(strings.TrimSuffix(typed[len(digits):], "b"), "i")
	power := slices.Index([]string{"k", "m", "g", "t"}, unit)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	kb := math.Floor(number * math.Pow(1024, float64(power)))
	if err != nil || strings.Trim(digits, "0123456789. ") != "" || power < 0 || kb < 1 || kb > mostKB {
		return errors.New("must be a positive number and a unit of kb, mb, gb or tb, such as 20gb")
	}
	*s = Size(kb)
	return nil
}

// String uses the largest unit that gives a whole number.
func (s Size) String() string {
	for power, unit := range slices.Backward([]string{"KB", "MB", "GB", "TB"}) {
		if scale := Size(1) << (10 * power); s%scale == 0 {
			return fmt.Sprintf("%d %s", int64(s/scale), unit)
		}
	}
	return ""
}
