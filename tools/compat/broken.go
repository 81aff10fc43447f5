package main

import (
	"regexp"
	"slices"
	"strings"
)

const hasDefault = " has the default "

// brokenInterface lists each released fact that no longer holds, and each new demand on a playbook that worked.
// A changed default passes if one of upgradeSteps names its option.
func brokenInterface(released, current, upgradeSteps []string) []string {
	var problems []string
	report := func(label, fact string) {
		path, _, isDefault := strings.Cut(fact, hasDefault)
		switch {
		case !isDefault:
			problems = append(problems, label+fact)
		case !announced(path, upgradeSteps, released):
			problems = append(problems, label+fact+", and the changelog's section on upgrading does not name it")
		}
	}
	for _, fact := range released {
		path, _, isChoice := strings.Cut(fact, " takes ")
		loosened := strings.HasSuffix(fact, " is required") || isChoice && !anyStartsWith(current, path+" takes ")
		if !loosened && !slices.Contains(current, fact) {
			report("no longer true: ", fact)
		}
	}
	for _, fact := range current {
		if !slices.Contains(released, fact) && tightens(released, fact) {
			report("new: ", fact)
		}
	}
	return problems
}

func tightens(released []string, fact string) bool {
	if path, required := strings.CutSuffix(fact, " is required"); required {
		// A new module, or a new dict, may require what it likes.
		return anyStartsWith(released, path[:strings.LastIndex(path, ".")+1])
	}
	for _, limit := range []string{hasDefault, " takes "} {
		if path, _, found := strings.Cut(fact, limit); found {
			return anyStartsWith(released, path+" is ") && !anyStartsWith(released, path+limit)
		}
	}
	return false
}

func anyStartsWith(facts []string, prefix string) bool {
	return slices.ContainsFunc(facts, func(fact string) bool { return strings.HasPrefix(fact, prefix) })
}

var (
	heading = regexp.MustCompile(`(?m)^(#+) (.*)$`)
	// stepStart is where a paragraph, a list's item or a table's row begins.
	stepStart = regexp.MustCompile(`\n[\n|*-]`)
	name      = regexp.MustCompile(`\w+`)
	codeSpan  = regexp.MustCompile("`[^`]*`")
)

// upgradingFrom returns the steps under the changelog's heading "Upgrading from VERSION".
func upgradingFrom(version, changelog string) []string {
	start, level := 0, 0
	for _, at := range heading.FindAllStringSubmatchIndex(changelog, -1) {
		depth, title := at[3]-at[2], changelog[at[4]:at[5]]
		if level == 0 && title == "Upgrading from "+version {
			start, level = at[1], depth
		} else if depth <= level {
			changelog = changelog[:at[0]]
			break
		}
	}
	if level == 0 {
		return nil
	}
	return stepStart.Split(changelog[start:], -1)
}

// announced says whether a step names the option at path, such as "option vmware_guest.hardware.memory_mb", in
// backquotes. Many modules share names such as force, so a step about other modules does not count.
func announced(path string, steps, released []string) bool {
	parts := name.FindAllString(path, -1)
	kind, owner, option := parts[0], parts[1], parts[len(parts)-1]
	isModule := func(word string) bool { return anyStartsWith(released, "option "+word+".") }
	return slices.ContainsFunc(steps, func(step string) bool {
		words := name.FindAllString(strings.Join(codeSpan.FindAllString(step, -1), " "), -1)
		ofOwner := kind != "option" || slices.Contains(words, owner) || !slices.ContainsFunc(words, isModule)
		return ofOwner && slices.Contains(words, option)
	})
}
