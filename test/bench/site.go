package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"

	"assay.dev/assay/test/scripted"
	"assay.dev/assay/test/shop"
)

// site is the demo shop and a scripted model, served from this process.
type site struct {
	*bench
	shop              *shop.Shop
	provider          *scripted.Provider
	pages, models     *http.ServeMux
	web, modelService *httptest.Server
	ordersSeen        int
}

func (b *bench) openSite(brain scripted.Brain) *site {
	s := &site{bench: b, shop: shop.New(), provider: scripted.New(scripted.Config{Brain: brain}), pages: http.NewServeMux(), models: http.NewServeMux()}
	s.pages.Handle("/", s.shop)
	s.models.Handle("/", s.provider)
	s.web, s.modelService = httptest.NewServer(s.pages), httptest.NewServer(s.models)
	return s
}

func (s *site) close() {
	s.web.Close()
	s.modelService.Close()
}

func (s *site) project() project {
	return project{url: s.web.URL, password: shop.DefaultPassword, more: scriptedModel(s.modelService.URL)}
}

// shopTests writes so many copies of a test's spec.
func (s *site) shopTests(spec string, copies int) (tests, error) {
	return s.writeTests(s.project().manifests(spec, copies), nil)
}

// node runs one of the peers' scripts against the shop.
func (s *site) node(ctx context.Context, copies int, args ...string) func() *exec.Cmd {
	env := append(s.project().env(), "MODEL_URL="+s.modelService.URL, fmt.Sprint("TESTS=", copies))
	return func() *exec.Cmd { return s.command(ctx, env, "node", args...) }
}

// ordered returns a check that the shop's own ledger has grown by so many orders.
func (s *site) ordered(want int) func() error {
	return func() error {
		got := len(s.shop.Ledger().Orders) - s.ordersSeen
		s.ordersSeen += got
		if got != want {
			return fmt.Errorf("the shop took %d orders, not %d", got, want)
		}
		return nil
	}
}

func (s *site) reset() {
	s.shop.Reset()
	s.ordersSeen = 0
}
