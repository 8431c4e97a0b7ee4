package story

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("Acceptance criteria", func(markdown string, criteria ...string) {
	_, found := Story{Blocks: Markdown(markdown)}.split()
	Expect(found).To(HaveExactElements(criteria))
},
	Entry("run to the next heading of their rank", "## ✅ Acceptance Criteria\n### Cart\n1. A\n   wraps\n   - B\n## Notes\n- [ ] C", "A wraps", "B"),
	Entry("stand under a bold line", "**Definition of done**\n\n* A\n\n**Links**\n\n* B", "A"),
	Entry("stand after a label", "Steps: pay\nExpected result: a receipt\nActual result: an error", "a receipt"),
	Entry("are the rows of a table", "# AC\n| When | Then |\n|-|-|\n| A | B |", "A | B"),
	Entry("are the Then lines of a scenario", "```gherkin\nScenario: pay\nGiven a cart\nAnd a card\nWhen I pay\nThen I see A\nAnd B\n```", "I see A", "B"),
	Entry("keep a scenario on one line whole", "Acceptance criteria:\n- Given A, when B, then C\n- When D, it is E", "Given A, when B, then C", "When D, it is E"),
	Entry("are else the checkboxes", "It must work.\n- [ ] A &amp; `<b>` \\*\n- B\n<!-- - [ ] C -->", "A & <b> *"),
	Entry("are else the obligations", "Carts exist. A cart must have a total. It is blue.", "A cart must have a total."),
	Entry("keep the lines of a cell apart", "# AC\n| Then |\n|-|\n| a cart<br>is shown<BR/>at once |", "a cart is shown at once"),
	Entry("stand on lines that end in CR", "# AC\r- A\r- B", "A", "B"),
	Entry("are not what went wrong, after a label with no colon", "Expected result\n\nA receipt\n\nActual result\n\nAn error", "A receipt"),
	Entry("are not what went wrong, under a heading", "### Expected behaviour\nA receipt\n\n**Actual**: an error", "A receipt"),
	Entry("are not what an issue form puts for no answer", "### Expected behavior\n\n_No response_\n\n### More\n\nIt must pay.", "It must pay."),
	Entry("are not a sentence that starts alike", "Expected to ship in May.\n\nAccounts exist."),
	Entry("are not the steps of a bug report", "Open the cart.\nThen press Pay."),
)

var _ = Describe("A story", func() {
	It("loses no criterion to the limit on assertions", func() {
		drafts := Story{Title: "T", Blocks: Markdown(strings.Repeat("- [ ] A\n", 21))}.Drafts()
		Expect(drafts).To(HaveExactElements(HaveField("Spec.Assertions", HaveLen(20)), HaveField("Spec.Assertions", HaveLen(1))))
	})

	It("is not padded out to a million cells by one wide row", func() {
		blocks := Markdown(strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + strings.Repeat("\nb", 1000))
		Expect(blocks[len(blocks)-1].Text).To(Equal("b"))
	})

	It("keeps a scenario's steps as its description", func() {
		Expect(Story{Title: "T", Blocks: Markdown("Given A\nWhen B\nThen C")}.Drafts()[0].Spec.Description).To(HaveSuffix("T\nGiven A\nWhen B"))
	})
})
