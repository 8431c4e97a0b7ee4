// Package chat speaks the Chat Completions API, for Groq, OpenRouter, Ollama and compatible servers.
//
// It does without OpenAI's SDK, which keeps this API in one package with most of its others, at 15 MB of the program.
package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/internal/model"
	"assay.dev/assay/internal/model/adapter"
)

// takesNoImages matches how Groq, OpenRouter, Ollama, vLLM and llama.cpp say so.
var takesNoImages = regexp.MustCompile(`(?i)\bsupport image|image.{0,20} is (not|only) supported|not a multimodal|content must be a string`)

type client struct {
	endpoint adapter.Endpoint
	// asksForCache is for Claude behind OpenRouter, which caches only on request.
	asksForCache bool
	// No server lists what it takes, so these two are learnt from a refusal, which costs nothing.
	textOnly, newLimitField atomic.Bool
}

// New returns a client for the endpoint.
func New(provider api.Provider, endpoint adapter.Endpoint) model.Client {
	if provider == api.ProviderOllama {
		endpoint.BaseURL = strings.TrimSuffix(endpoint.BaseURL, "/v1") + "/v1"
	}
	c := &client{endpoint: endpoint, asksForCache: provider == api.ProviderOpenRouter && strings.HasPrefix(endpoint.Model, "anthropic/")}
	c.newLimitField.Store(provider == api.ProviderGroq)
	return c
}

func (c *client) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	hasImages := slices.ContainsFunc(request.Messages, func(m model.Message) bool { return len(m.Images) > 0 })
	for {
		textOnly, newLimitField := c.textOnly.Load(), c.newLimitField.Load()
		answer, err := c.post(ctx, c.encode(request, textOnly, newLimitField))
		failure, failed := errors.AsType[*adapter.Failure](err)
		switch {
		case err == nil:
			return decode(answer)
		case failed && hasImages && !textOnly && takesNoImages.MatchString(failure.Body):
			c.textOnly.Store(true)
		case failed && !newLimitField && strings.Contains(failure.Body, "'max_completion_tokens' instead"):
			c.newLimitField.Store(true)
		default:
			return model.Reply{}, err
		}
	}
}

func (c *client) post(ctx context.Context, body object) ([]byte, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.BaseURL+"/chat/completions", bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"Assay"}}
	if c.endpoint.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.endpoint.Key)
	}
	response, err := c.endpoint.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}
