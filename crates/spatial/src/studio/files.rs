//! Hands the files of Blender projects to the stage and to the gateway.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use ngram_blender::ExecutionHost;
use ngram_protocol::blender::Artifact;

use super::Studio;

pub(crate) struct Files(Arc<dyn ExecutionHost>);

impl Studio {
    pub(crate) fn files(&self) -> Arc<Files> {
        Arc::new(Files(self.host.clone()))
    }
}

#[cfg(feature = "stage")]
mod stage {
    use ngram_protocol::blender::Route;
    use ngram_stage::{AssetSource, FetchError};

    use super::*;

    #[async_trait]
    impl AssetSource for Files {
        async fn fetch(&self, address: &str, limit: u64) -> Result<Bytes, FetchError> {
            let (route, file) = Route::split(address)
                .and_then(|(route, file)| Some((route, Artifact::at(file)?)))
                .ok_or_else(|| FetchError::new("that is no file of a Blender project"))?;
            match self.0.fetch(&route.project, file).await.map_err(FetchError::new)? {
                bytes if bytes.len() as u64 <= limit => Ok(bytes),
                bytes => Err(FetchError::new(format!(
                    "it has {} bytes, and the limit is {limit}",
                    bytes.len()
                ))),
            }
        }

        fn in_parts(&self, address: &str) -> Option<String> {
            let (route, file) = Route::split(address)?;
            let Artifact::Preview(revision) = Artifact::at(file)? else { return None };
            Some(format!("{route}/{}", Artifact::Document(revision)))
        }
    }
}

#[cfg(feature = "gateway")]
mod gateway {
    use ngram_protocol::{
        blender::{Status, Stop},
        value::ProjectId,
        wire::Failure,
    };

    use super::*;

    #[async_trait]
    impl ngram_gateway::Previews for Files {
        async fn file(&self, project: &ProjectId, file: Artifact) -> Result<Bytes, Failure> {
            Ok(self.0.fetch(project, file).await?)
        }

        async fn status(&self, project: &ProjectId) -> Result<Status, Failure> {
            Ok(self.0.status(project).await?)
        }

        async fn stop(&self, project: &ProjectId) -> Result<Status, Failure> {
            Ok(self.0.stop(Stop { project_id: project.clone(), request_id: None }).await?)
        }
    }
}
