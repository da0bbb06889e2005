"""`mcp`, through the SDK's own client."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters

from graphdb_app.catalogue import QUESTIONS


def test_an_assistant_can_ask_who_knows_a_file(firm, environment, cypher):
    arguments = ["-m", "graphdb_app", "-C", str(firm.folder), "mcp"]

    async def talk():
        server = StdioServerParameters(command=sys.executable, args=arguments, env=os.environ | environment)
        async with Client(server) as client:
            tools = {each.name: each for each in (await client.list_tools()).tools}
            assert tools.keys() >= QUESTIONS.keys()
            assert all(each.annotations.read_only_hint and each.description for each in tools.values())
            assert not {"write", "out", "diff", "file", "cluster"} & {
                name for each in tools.values() for name in each.input_schema["properties"]
            }
            answer = await client.call_tool("experts", {"text": "zqsrc/radio/zq1.py"})
            expected = firm.experts("zqsrc/radio/zq1.py")
            assert answer.structured_content == json.loads(answer.content[0].text)
            assert answer.structured_content == {
                "rows": expected.to_dict("records"),
                "notes": expected.attrs["notes"],
            }
            assert answer.structured_content["rows"][0]["id"] == "zq-p00"
            for name, options, said in [
                ("rank", {"write": True}, "only read"),
                ("embed", {"out": "vectors.csv"}, "no option"),
                ("people-mark", {"id": "zq-p00", "mark": "left"}, "Unknown question"),
                ("what-if", {"leaves": ["zq-p0"]}, "Nearest"),
            ]:
                refused = await client.call_tool(name, options)
                assert refused.is_error and said in refused.content[0].text

    asyncio.run(talk())
    assert not cypher("MATCH (p:Person) WHERE p.pagerank IS NOT NULL RETURN p")
