//! The work of agent-core that is timed beside the tools.

use agent_core::{Agent, Client, Conversation, Tool, ToolSet, tool, tool_set};
use anyhow::{Result, bail};
use schemars::{JsonSchema, schema_for};
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Shipped,
    Delivered,
    Cancelled,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "only parsing is timed")]
struct Order {
    customer_id: String,
    status: Status,
    total: f64,
}

#[derive(Deserialize, JsonSchema)]
struct Orders {
    orders: Vec<Order>,
}

#[derive(Deserialize)]
struct Size {
    count: usize,
}

/// Read the notes.
#[tool]
async fn read_notes() -> String {
    "She said \"naïve café\" to 世界, then saved C:\\tmp\\notes1.md.\n".repeat(128)
}

pub struct Library {
    agent: Agent,
    conversation: Conversation,
    saved: String,
}

impl Library {
    pub fn new(port: &str) -> Result<Self> {
        let url = format!("http://127.0.0.1:{port}");
        Ok(Self {
            agent: Agent::new(Client::builder().api_key("test").base_url(url).build()?),
            conversation: Conversation::new(),
            saved: String::new(),
        })
    }

    pub async fn run(&mut self, name: &str, arguments: &str) -> Result<String> {
        let Size { count } = serde_json::from_str(arguments)?;
        let done = match name {
            "converse" => self.converse(count).await?,
            "save" => {
                self.saved = serde_json::to_string(&self.conversation)?;
                self.conversation.messages().len()
            }
            "load" => {
                let loaded: Conversation = serde_json::from_str(&self.saved)?;
                loaded.messages().len()
            }
            "extract" => {
                let run = self.agent.run(format!("orders={count}"));
                run.extract::<Orders>().await?.orders.len()
            }
            "build" => build_tools(count)?,
            _ => bail!("nothing is called {name}"),
        };
        Ok(format!("{done} done"))
    }

    async fn converse(&mut self, turns: usize) -> Result<usize> {
        let agent = self.agent.clone().tools(tool_set![read_notes]);
        let agent = agent.max_turns(u32::try_from(turns)? + 1);
        self.conversation = Conversation::new();
        let prompt = format!("turns={turns}");
        agent.send(&mut self.conversation, prompt).await?;
        Ok(self.conversation.messages().len())
    }
}

/// Derives each schema anew, and encodes the definitions as a request needs them.
fn build_tools(count: usize) -> Result<usize> {
    let mut tools = ToolSet::new();
    for index in 0..count {
        let run = |order: Order| async { Ok(order.customer_id) };
        let schema = schema_for!(Order).to_value();
        let name = format!("record_{index}");
        tools = tools.merge(Tool::new(name, "Record an order.", schema, run))?;
    }
    tools.check()?;
    std::hint::black_box(serde_json::to_string(&tools)?);
    Ok(tools.len())
}
