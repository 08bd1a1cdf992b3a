package edits

import (
	"fmt"
	"slices"
	"strings"
)

// objectName returns a name that no other instance has.
func (g *generator) objectName(b *block) expr {
	n := g.next()
	stem := g.choice("name", b, fmt.Sprint("a", n), fmt.Sprint("b", n))
	return format(`"${local.prefix}-%s%s"`, stem, b.suffix)
}

// word returns a string that the files give.
func (g *generator) word(b *block) expr {
	word := g.choice("value", b, "blue", "green", "Green", "v2")
	switch value := format("%q", word); g.IntN(10) {
	case 0:
		file := g.name("word") + ".txt"
		b.module.write(b, file, format("%s\n", word))
		return literal(`trimspace(file("${path.module}/` + file + `"))`)
	case 1:
		sensitive := g.choice("sensitivity", b, "true", "false")
		name := g.variable(b, b.module, format("type = string\nsensitive = %s\n", sensitive))
		return literal("var." + g.setVariable(b, b.module, name, value))
	default:
		return g.route(b, b.module, value)
	}
}

// text returns a short string without special characters, which may come from other blocks.
func (g *generator) text(b *block, depth int) expr {
	sources := g.earlier(b, func(other *block) bool { return other.template != nil && len(other.template.reads) > 0 })
	switch n := g.IntN(14 - 4*min(depth, 1)); {
	case n < 4 && len(sources) > 0 && (!g.aws || g.oneIn(2)):
		// Later blocks are likelier, which makes chains.
		to := sources[max(g.IntN(len(sources)), g.IntN(len(sources)))]
		attribute, style := oneOf(g, to.template.reads...), g.IntN(3)
		return g.reference(b, to, func(address string) string { return to.read(address, attribute, style) })
	case n < 7 && b.repetition == forEachMap:
		return literal("each.value.size")
	case n < 7 && b.repetition == forEachBlock:
		return literal("each.value.id")
	case n == 10:
		return format(`"${%s}-${%s}%s"`, g.text(b, depth+1), g.word(b), b.suffix)
	case n == 11:
		return format("(%s ? %s : %s)", g.route(b, b.module, g.choice("flag", b, "true", "false")), g.text(b, depth+1), g.text(b, depth+1))
	case n == 12:
		return format(oneOf(g, "lower(%s)", "md5(%s)", "substr(%s, 0, 8)", `format("x-%%s", %s)`, `replace(%s, "e", "a")`, `coalesce(%s, "none")`), g.text(b, depth+1))
	case n == 13:
		return format(`join("-", [for s in %s : "${s}${%s}" if s != "b"])`,
			g.route(b, b.module, g.choice("value", b, `["a"]`, `["a", "b"]`, `["a", "c"]`)), g.text(b, depth+1))
	}
	return g.word(b)
}

// document returns the content of a file.
func (g *generator) document(b *block) expr {
	switch g.IntN(4) {
	case 0:
		return format(oneOf(g, "jsonencode", "jsonencode", "yamlencode")+"(%s)", g.stringMap(b))
	case 1:
		file := g.name("notes") + ".txt"
		b.module.write(b, file, g.choice("template", b, "first\n", "first\nsecond\n"))
		return literal(oneOf(g, "file", "file", "filesha256") + `("${path.module}/` + file + `")`)
	case 2:
		file := g.name("config") + ".tftpl"
		b.module.write(b, file, g.choice("template", b, "host=${host}\n", "host=${ host }\n", "host: ${host}\n",
			"%{ for port in ports ~}\n${host}:${port}\n%{ endfor ~}\n", "ports=${length(ports)}\n"))
		return format(`templatefile("${path.module}/`+file+`", { host = %s, ports = %s })`,
			g.text(b, 1), g.route(b, b.module, g.choice("value", b, "[80]", "[80, 443]", "[443, 80]")))
	}
	return g.text(b, 0)
}

// stringMap returns tags, triggers or the like.
func (g *generator) stringMap(b *block) expr {
	if g.oneIn(6) {
		return literal("local.tags")
	}
	entries := []expr{format("Role = %s", g.text(b, 0))}
	if g.oneIn(2) {
		entries = append(entries, format("Team = %s", g.word(b)))
	}
	g.offer("map", b, func() { entries = append(entries, format(g.name("Key")+" = %s", g.text(b, 0))) })
	g.offerIf("map", b, func() bool { return len(entries) > 0 }, func() { entries = entries[1:] })
	g.offer("order", b, func() { slices.Reverse(entries) })
	return format(oneOf(g, "%s", "%s", "%s", "merge(local.tags, %s)", "merge(local.tags, %s)", "{ for k, v in %s : k => lower(v) }"), func() string {
		var text strings.Builder
		for _, entry := range entries {
			text.WriteString(entry() + "\n")
		}
		return "{\n" + text.String() + "}"
	})
}

// policy returns an IAM policy, and offers to write it in another way. One with a principal names no resource.
func (g *generator) policy(b *block, trust bool) expr {
	actions := g.choice("policy", b, `["sqs:SendMessage"]`, `["sqs:SendMessage", "sns:Publish"]`, `["sns:Publish", "sqs:SendMessage"]`, `"sqs:SendMessage"`)
	key, target := "Resource", g.route(b, b.module, g.choice("policy", b, `"*"`, `"arn:aws:sqs:eu-west-1:123456789012:jobs"`))
	if sources := g.earlier(b, func(other *block) bool {
		return other.template != nil && slices.Contains(other.template.reads, "arn") && !other.empty()
	}); trust {
		key, actions = "Principal", literal(`"sts:AssumeRole"`)
		target = g.route(b, b.module, g.choice("policy", b, `"ec2.amazonaws.com"`, `"lambda.amazonaws.com"`))
	} else if len(sources) > 0 && !g.oneIn(3) {
		target = format("%s.arn", g.instanceOf(b, oneOf(g, sources...)))
	}
	inJSON, inDocument := format(`"${%s}"`, target), format("resources = [%s]", target)
	inHCL := target
	if trust {
		inHCL, inJSON = format("{ Service = %s }", target), format(`{"Service": %s}`, inJSON)
		inDocument = format("principals {\ntype = \"Service\"\nidentifiers = [%s]\n}", target)
	}
	var value expr
	write := func(style int) {
		switch style {
		case 0:
			value = format("jsonencode({\nVersion = \"2012-10-17\"\nStatement = [{\nEffect = \"Allow\"\nAction = %s\n"+key+" = %s\n}]\n})", actions, inHCL)
		case 1:
			value = format("<<-EOT\n    {\n      \"Version\": \"2012-10-17\",\n      \"Statement\": [{\"Effect\": \"Allow\", \"Action\": %s, \""+key+"\": %s}]\n    }\n  EOT", actions, inJSON)
		default:
			name := g.name("policy")
			list := func() string { return "[" + strings.Trim(actions(), "[]") + "]" }
			b.module.write(b, "policies.tf", format("data \"aws_iam_policy_document\" \""+name+"\" {\nstatement {\nactions = %s\n%s\n}\n}\n", list, inDocument))
			value = literal("data.aws_iam_policy_document." + name + ".json")
		}
	}
	style := g.IntN(3)
	write(style)
	g.offer("policy", b, func() {
		style = g.another(style, 3)
		write(style)
	})
	return func() string { return value() }
}

// instanceOf lets one block read an instance of another.
func (g *generator) instanceOf(from, to *block) expr {
	to.needed = true
	return g.reference(from, to, func(address string) string { return address + to.first() })
}
