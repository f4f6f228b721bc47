//! CEL over a cluster, with a cost limit.

use std::sync::{Arc, LazyLock};

use cel::{
    Context, Env, IdedExpr, Program, RuntimeOptions, Value,
    common::ast::{EntryExpr, Expr, LiteralValue},
};
use serde_json::json;
use slicefed_crds::hub::Facts;

use crate::state::ClusterRef;

const VARIABLES: [&str; 4] = ["name", "labels", "site", "facts"];
const ITERATIONS: u64 = 1000;
/// Each level of loops can square the size of a value, which counting iterations would not catch.
const NESTED_LOOPS: usize = 2;
/// Likewise, each `+` can join another copy of a value.
const ADDITIONS: usize = 16;

/// A regular expression is compiled each time, into as many copies of itself as it repeats.
const REPEATS: u64 = 64;

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    env.set_options(RuntimeOptions::default().with_max_iterations(ITERATIONS));
    Arc::new(env)
});

pub(crate) struct Expression(Program);

impl Expression {
    pub fn compile(source: &str) -> Result<Self, String> {
        let program = ENV.compile(source).map_err(|errors| {
            let first = errors.errors.first().map(|error| format!("at column {}: {}", error.pos.1, error.msg));
            format!("is not valid CEL, {}", first.unwrap_or_default())
        })?;
        check(program.expression(), &mut VARIABLES.to_vec(), NESTED_LOOPS, &mut 0)?;
        Ok(Self(program))
    }

    pub fn matches(&self, cluster: ClusterRef, facts: Option<&Facts>) -> Result<bool, String> {
        let site = &cluster.spec.site;
        let site =
            json!({"tacs": site.tacs, "timeZone": site.time_zone.as_deref().unwrap_or("UTC"), "values": site.values});
        let mut context = Context::with_env(ENV.clone());
        let facts = facts.map_or(json!({}), |facts| json!(facts));
        for (name, value) in VARIABLES.into_iter().zip([json!(cluster.name()), json!(cluster.labels()), site, facts]) {
            context.add_variable_from_value(name, to_cel(value));
        }
        match self.0.execute(&context).map_err(|error| error.to_string())? {
            Value::Bool(matches) => Ok(matches),
            _ => Err("the result is not true or false".into()),
        }
    }
}

/// Whole numbers become `int`, as in Kubernetes. The crate would make them `uint`, which `+ 1` refuses.
fn to_cel(value: serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match value {
        Json::Null => Value::Null,
        Json::Bool(value) => value.into(),
        Json::String(text) => text.into(),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::Int),
        Json::Array(items) => items.into_iter().map(to_cel).collect::<Vec<_>>().into(),
        Json::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (key, to_cel(value)))
            .collect::<std::collections::HashMap<_, _>>()
            .into(),
    }
}

fn is_cheap_pattern(pattern: &IdedExpr) -> bool {
    let Expr::Literal(LiteralValue::String(pattern)) = &pattern.expr else { return false };
    let counts = pattern
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split('}').next()?.split(',').filter_map(|count| count.trim().parse().ok()).max());
    counts.fold(1u64, |copies, count: u64| copies.saturating_mul(count.max(1))) <= REPEATS
}

fn check<'a>(
    node: &'a IdedExpr,
    known: &mut Vec<&'a str>,
    mut loops_left: usize,
    additions: &mut usize,
) -> Result<(), String> {
    let outer = known.len();
    let children: Vec<&IdedExpr> = match &node.expr {
        Expr::Ident(name) if known.contains(&name.as_str()) => Vec::new(),
        Expr::Ident(name) => return Err(format!("there is no variable {name}; use {}", VARIABLES.join(", "))),
        Expr::Call(call) => {
            *additions += usize::from(call.func_name == "_+_");
            if *additions > ADDITIONS {
                return Err(format!("costs too much: use at most {ADDITIONS} of +, map and filter"));
            }
            if call.func_name == "matches" && !call.args.last().is_some_and(is_cheap_pattern) {
                return Err(format!(
                    "costs too much: give matches a literal pattern whose repeat counts multiply to at most {REPEATS}"
                ));
            }
            call.target.as_deref().into_iter().chain(&call.args).collect()
        }
        Expr::Select(select) => vec![&select.operand],
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Map(map) => (map.entries.iter())
            .flat_map(|entry| match &entry.expr {
                EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
                EntryExpr::StructField(field) => vec![&field.value],
            })
            .collect(),
        Expr::Comprehension(each) => {
            let too_deep =
                || format!("costs too much: nest or chain at most {NESTED_LOOPS} of all, exists, map and filter");
            loops_left = loops_left.checked_sub(1).ok_or_else(too_deep)?;
            known.extend([each.iter_var.as_str(), each.accu_var.as_str()].into_iter().chain(each.iter_var2.as_deref()));
            vec![&each.iter_range, &each.accu_init, &each.loop_cond, &each.loop_step, &each.result]
        }
        Expr::Struct(_) => return Err("messages cannot be built here".into()),
        Expr::Literal(_) | Expr::Unspecified => Vec::new(),
    };
    children.into_iter().try_for_each(|child| check(child, known, loops_left, additions))?;
    known.truncate(outer);
    Ok(())
}
