package mcp_test

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "assay.dev/assay/api/v1alpha1"
	"assay.dev/assay/internal/model"
	"assay.dev/assay/internal/result"
	"assay.dev/assay/test/rig"
	"assay.dev/assay/test/scripted/protocolbrain"
	"assay.dev/assay/test/shop/mcpserver"
)

const (
	search      = `call {"tool":"search_orders","arguments":{"query":"Blue mug"}}`
	getMissing  = `call {"tool":"get_order","arguments":{"number":1}}`
	getExisting = `call {"tool":"get_order","arguments":{"number":1001}}`
)

// holds is a report that passes the first sentence on a quote from a call.
func holds(call int, quote string) string {
	return fmt.Sprintf(`report {"findings":[{"sentence":1,"claim":"It is so","call":%d,"quote":%q,"reason":"It says so.","holds":true}]}`, call, quote)
}

const concede = `report {"findings":[{"sentence":1,"claim":"It is so","call":0,"quote":"","reason":"I cannot show it.","holds":false}]}`

var _ = Describe("The agent", func() {
	describe := func(url, description string) {
		r.Test("find", `{kind: mcp, url: %s, description: %q}`, url, description)
	}
	BeforeEach(func() { describe("/mcp", protocolbrain.FindOrder) })

	DescribeTable("passes with no judge", func(ctx context.Context, url string) {
		describe(url, protocolbrain.FindOrder)
		outcome := r.Run(ctx, "find")
		Expect(outcome).To(rig.Pass(api.ModeAgent))
		Expect([]int{outcome.Calls("agent"), outcome.Calls("judge")}).To(Equal([]int{2, 0}))
		Expect(outcome.Trial().Checks).To(ContainElement(HaveField("Reason", ContainSubstring(`search_orders answered: "status":"shipped"`))))
	}, Entry(nil, "/mcp"), Entry(nil, "/mcp/sessions"), Entry(nil, "/mcp/sse"))

	DescribeTable("fails on a broken server", func(ctx context.Context, fault, reason, message string) {
		Expect(r.Shop.Set(fault)).To(Succeed())
		Expect(r.Run(ctx, "find")).To(rig.FailWith(reason, message))
	},
		Entry(nil, mcpserver.ToolMissing, result.ReasonGoalNotReached, "No tool searches"),
		Entry(nil, mcpserver.BadSchema, result.ReasonContractBroken, "cancel_order"),
		Entry(nil, mcpserver.ToolFails, result.ReasonToolFailed, "the index of orders is away"),
		Entry(nil, mcpserver.BadOutput, result.ReasonContractBroken, "$.orders[0].total"),
		Entry(nil, mcpserver.WrongAnswer, result.ReasonCheckFailed, "lost"),
	)

	DescribeTable("is not believed", func(ctx context.Context, fault, told string, calls ...string) {
		Expect(r.Shop.Set(strings.Fields(fault)...)).To(Succeed())
		r.Brain = rig.Replying(append(calls, concede)...)
		Expect(r.Run(ctx, "find")).To(HaveField("Phase", api.PhaseFailed))
		Expect(r.Sent()).To(ContainSubstring(told))
	},
		Entry("without a call", "", "needs a quote", holds(1, "shipped")),
		Entry("without a finding", "", "Send from 1", search, `report {"findings":[]}`),
		Entry("without a verdict", "", "each with holds", search, `report {"findings":[{"sentence":1,"call":1,"quote":"shipped"}]}`),
		Entry("without a quote", "", "needs a quote", search, holds(1, " ")),
		Entry("on a quote that it made up", mcpserver.WrongAnswer, "needs a quote", search, holds(1, "shipped")),
		Entry("on a quote that is beside the point", mcpserver.WrongAnswer, "cannot hold without", search, holds(1, "Blue mug"), holds(1, "Blue mug")),
		Entry("round a broken tool", mcpserver.ToolFails, "search_orders answered", search, getExisting, holds(2, "shipped")),
		Entry("by trying until it works", mcpserver.ToolFails, "has failed already", search, search),
		Entry("on errors alone", "", "on errors alone", `call {"tool":"get_order","arguments":{"number":1},"expectError":true}`, holds(1, "no such order")),
		Entry("once a call works that should not", "", "expects it to refuse", `call {"tool":"get_order","arguments":{"number":1001},"expectError":true}`, holds(1, "shipped")),
	)

	It("must answer for every sentence", func(ctx context.Context) {
		describe("/mcp", "Find the mug's order. Then:\n- cancel it\n- look again")
		r.Brain = rig.Replying(search, holds(1, "shipped"), concede)
		Expect(r.Run(ctx, "find")).To(rig.End(api.PhaseFailed, result.ReasonGoalNotReached))
		Expect(r.Sent()).To(And(ContainSubstring("4. look again"), ContainSubstring("Sentence 2 has no finding")))
	})

	It("must read a result before it reports", func(ctx context.Context) {
		script := rig.Replying(search, holds(1, "shipped"), concede)
		r.Brain = func(request model.Request) model.Message {
			reply := script(request)
			if len(request.Messages) == 1 {
				reply.Calls = append(reply.Calls, script(request).Calls...)
			}
			return reply
		}
		Expect(r.Run(ctx, "find")).To(rig.End(api.PhaseFailed, result.ReasonGoalNotReached))
	})

	It("may correct its own arguments, and explain a figure or a text that no result shows", func(ctx context.Context) {
		describe("/mcp", `Check that the mug costs under 20 dollars and is not "lost".`)
		r.Brain = rig.Replying(`call {"tool":"get_order","arguments":{"number":"one"}}`, getMissing, getExisting, holds(2, `"total": 12`), holds(2, `"total": 12`))
		Expect(r.Run(ctx, "find")).To(rig.Pass(api.ModeAgent))
		Expect(r.Sent()).To(And(ContainSubstring("do not fit the inputSchema"), ContainSubstring("The test gives 20")))
	})

	It("stops at maxSteps", func(ctx context.Context) {
		r.Test("find", `{kind: mcp, url: /mcp, description: Look., config: {maxSteps: 2}}`)
		r.Brain = rig.Replying(search, search, holds(1, "shipped"))
		Expect(r.Run(ctx, "find")).To(rig.FailWith(result.ReasonGoalNotReached, "2 model calls"))
	})

	It("sends the description's secrets unseen, and no others", func(ctx context.Context) {
		r.Test("find", `{kind: mcp, url: /mcp, description: "Search for {{secrets.PASSWORD}}.", config: {headers: {X-Key: "{{secrets.CODE}}"}}}`)
		r.Values["password"] = "inen tea"
		r.Brain = rig.Replying(`call {"tool":"search_orders","arguments":{"query":"{{secrets.CODE}}"}}`,
			`call {"tool":"search_orders","arguments":{"query":"{{secrets.PASSWORD}}"}}`, holds(1, "delivered"))
		outcome := r.Run(ctx, "find")
		Expect(outcome).To(rig.Pass(api.ModeAgent))
		Expect(r.Sent() + outcome.Evidence()).To(And(ContainSubstring("may not use {{secrets.CODE}}"), Not(ContainSubstring("inen tea"))))
	})

	DescribeTable("has each result checked", func(ctx context.Context, answer, reason string) {
		serve(listing(`{"name":"a","inputSchema":{"type":"object"},"outputSchema":{"type":"object","properties":{"id":{"const":9007199254740993},"n":{"minimum":0}}}}`).with("tools/call", answer))
		describe("/", "Call it.")
		r.Brain = rig.Replying(`call {"tool":"a","arguments":{"id":9007199254740995}}`, holds(1, "9007199254740993"))
		outcome := r.Run(ctx, "find")
		Expect(outcome.Reason).To(Equal(reason), outcome.Message)
		Expect(outcome.Trial().Exchanges).To(ContainElement(HaveField("Request.Body", ContainSubstring("9007199254740995"))))
	},
		Entry("with every digit", `{"content":[],"structuredContent":{"id":9007199254740993}}`, result.ReasonChecksPassed),
		Entry("to the last digit", `{"content":[],"structuredContent":{"id":9007199254740992}}`, result.ReasonContractBroken),
		Entry("or not at all", `{"content":[],"structuredContent":{"id":9007199254740993,"n":1e-9999999}}`, result.ReasonCheckInconclusive),
		Entry("for structured content", `{"content":[{"type":"text","text":"9007199254740993"}]}`, result.ReasonContractBroken),
		Entry("for a server error", `"error":{"code":-32603,"message":"oops"}`, result.ReasonToolFailed),
	)
})
