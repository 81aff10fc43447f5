package task

import (
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

// QuestionPath is the property that holds what a VM is asking.
const QuestionPath = "runtime.question"

// QuestionError is a VM that stands still until someone answers.
type QuestionError struct {
	Text    string
	Choices []string
}

func (e *QuestionError) Error() string {
	return fmt.Sprintf("the VM is waiting for an answer (%s) to the question: %s", strings.Join(e.Choices, ", "), e.Text)
}

// Question returns the question in a VM's watched properties, or nil.
func Question(watched map[string]any) error {
	question, pending := watched[QuestionPath].(types.VirtualMachineQuestionInfo)
	if !pending {
		return nil
	}
	asked := &QuestionError{Text: strings.TrimRight(strings.Join(strings.Fields(question.Text), " "), ".")}
	for _, choice := range question.Choice.ChoiceInfo {
		asked.Choices = append(asked.Choices, choice.GetElementDescription().Label)
	}
	return asked
}
