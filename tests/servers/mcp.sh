# shellcheck shell=bash
# The official MCP packages and conformance suite. Needs Node.js 22 or later, or micromamba to
# install it. Exports:
#   TEST_MCP_NODE           the Node.js program
#   TEST_MCP_NODE_MODULES   the folder of the SDK and the suite
#   TEST_MCP_PYTHON_URL     a server on the Python package
#   TEST_MCP_NODE_URL       a server on the TypeScript package

start_mcp() {
    local peers home=$WORK/mcp python_port node_port
    peers=$(dirname "${BASH_SOURCE[0]}")/../../agent-core/tests/mcp/peers
    mkdir "$home"

    if node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then
        TEST_MCP_NODE=$(command -v node)
    else
        micromamba create --yes --quiet --prefix "$home/node" --channel conda-forge 'nodejs=22' >&2
        TEST_MCP_NODE=$home/node/bin/node
    fi
    PATH=$(dirname "$TEST_MCP_NODE"):$PATH npm install --silent --ignore-scripts --prefix "$home" \
        @modelcontextprotocol/sdk@1.32.3 @modelcontextprotocol/conformance@0.1.16 zod@4 >&2
    pip_install mcp==2.4.1
    export TEST_MCP_NODE TEST_MCP_NODE_MODULES=$home/node_modules

    python_port=$(free_port)
    node_port=$(free_port)
    start_background "$TEST_PYTHON" "$peers/server.py" "$python_port"
    NODE_PATH=$TEST_MCP_NODE_MODULES start_background "$TEST_MCP_NODE" "$peers/server.cjs" "$node_port"
    wait_for_port "$python_port"
    wait_for_port "$node_port"
    export TEST_MCP_PYTHON_URL=http://127.0.0.1:$python_port/mcp TEST_MCP_NODE_URL=http://127.0.0.1:$node_port/mcp
}

start_mcp
