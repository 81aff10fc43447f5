package task

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/runlog"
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

// Answering repeats a wait for as long as it ends at a question that answer, which may be nil, then settles.
func Answering(ctx context.Context, answer func(context.Context) error, waitOnce func() error) error {
	for {
		err := waitOnce()
		question, asked := errors.AsType[*QuestionError](err)
		if !asked || answer == nil {
			return err
		}
		runlog.State(ctx, question.Error())
		if unanswered := answer(ctx); unanswered != nil {
			// Only its words are kept: that the answer was refused does not mean that the write which waits for it was.
			return fmt.Errorf("%w. %s", err, unanswered.Error())
		}
	}
}
