package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	strictjson "sigs.k8s.io/json"

	"assay.dev/assay/internal/result"
)

const (
	// A cut-off reply is tried again with this many times the room, and at least minimumRoom.
	roomFactor  = 4
	minimumRoom = 4096
	maxProblem  = 300
)

// CompleteJSON decodes a reply into the pointer out. The reply must fit request.Schema and then
// satisfy valid, which may be nil. One that does not gets one repair call, and one that was cut off
// is asked for once more with room. After an error, out is zero.
func CompleteJSON(ctx context.Context, client Client, request Request, out any, valid func() error) error {
	schema, err := compile(request.Schema)
	if err != nil {
		return err
	}
	target := reflect.ValueOf(out).Elem()
	target.SetZero()
	for widened, repaired := false, false; ; {
		reply, err := client.Complete(ctx, request)
		switch {
		case err != nil:
			return err
		case reply.Truncated && widened:
			return result.Error(result.ReasonModelReplyInvalid,
				"The model's reply was cut off even with room for %d tokens; raise JUDGE_MAX_TOKENS or use a model that reasons less.", request.MaxTokens)
		case reply.Truncated:
			widened, request.MaxTokens = true, max(roomFactor*request.MaxTokens, minimumRoom)
			continue
		}
		if err = decode(reply.Message.Text, schema, out, valid); err == nil {
			return nil
		}
		target.SetZero()
		problem := result.Clip(err.Error(), maxProblem)
		if repaired {
			return result.Error(result.ReasonModelReplyInvalid,
				"The model twice gave a reply that could not be read (%s); use a model that supports structured output.", problem)
		}
		repaired = true
		request.Messages = append(slices.Clip(request.Messages), reply.Message, Message{
			Role: User,
			Text: fmt.Sprintf("That reply could not be used: %s. Reply again with only the JSON that was asked for.", problem),
		})
	}
}

func compile(schema *Schema) (*spec.Schema, error) {
	compiled := &spec.Schema{}
	if schema == nil {
		return compiled, nil
	}
	encoded, err := json.Marshal(schema.Definition)
	if err != nil {
		return nil, fmt.Errorf("encoding the schema %s: %w", schema.Name, err)
	}
	return compiled, json.Unmarshal(encoded, compiled)
}

// codeBlock is a reply that is one Markdown code block and nothing else. JSON is never picked out
// of prose, where it could be a quotation from the page under test.
var codeBlock = regexp.MustCompile("(?s)^```(?:json)?(.*)```$")

func decode(text string, schema *spec.Schema, out any, valid func() error) error {
	document := []byte(codeBlock.ReplaceAllString(strings.TrimSpace(text), "$1"))
	var value any
	// Of two verdicts under one name, neither counts.
	repeated, err := strictjson.UnmarshalStrict(document, &value, strictjson.DisallowDuplicateFields)
	if err := cmp.Or(err, errors.Join(repeated...)); err != nil {
		return fmt.Errorf("it is not valid JSON: %w", err)
	}
	if err := validate.AgainstSchema(schema, value, strfmt.Default); err != nil {
		return err
	}
	if err := json.Unmarshal(document, out); err != nil || valid == nil {
		return err
	}
	return valid()
}
