//! Generates the messages and stubs from proto/, with no need for protoc.

use std::{env, error::Error, fmt::Write, fs, path::Path};

use protox::prost_reflect::DescriptorPool;

const PROTO: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PROTO}");
    let files = fs::read_dir(format!("{PROTO}/cardhall/v1"))?
        .map(|entry| entry.map(|entry| entry.path()))
        .collect::<Result<Vec<_>, _>>()?;
    let descriptors = protox::compile(files, [PROTO])?;
    let pool = DescriptorPool::from_file_descriptor_set(descriptors.clone())?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("rpcs.rs"), rpc_impls(&pool)?)?;
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        .compile_fds(descriptors)?;
    Ok(())
}

/// Ties each request to its RPC, so that `Client::call` and `Client::stream` take any of them.
fn rpc_impls(pool: &DescriptorPool) -> Result<String, std::fmt::Error> {
    let mut code = String::new();
    for service in pool.services() {
        for method in service.methods().filter(|it| !it.is_client_streaming()) {
            let (request, response) = (method.input(), method.output());
            let kind =
                if method.is_server_streaming() { "StreamingRequest" } else { "UnaryRequest" };
            let request_id = match request.get_field_by_name("request_id") {
                Some(_) => {
                    "fn request_id(&mut self) -> Option<&mut String> { Some(&mut self.request_id) }"
                }
                None => "",
            };
            writeln!(
                code,
                "impl {kind} for v1::{} {{ type Response = v1::{}; const PATH: &str = \"/{}/{}\"; {request_id} }}",
                request.name(),
                response.name(),
                service.full_name(),
                method.name(),
            )?;
        }
    }
    Ok(code)
}
