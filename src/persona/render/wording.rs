//! Every sentence that rendering adds, in each language.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Portuguese,
}

impl Language {
    pub const NAMES: [&str; 2] = ["en", "pt"];

    pub fn named(name: &str) -> Option<Self> {
        [Self::English, Self::Portuguese]
            .into_iter()
            .find(|language| Self::NAMES[*language as usize] == name)
    }

    pub(super) fn wording(self) -> &'static Wording {
        match self {
            Self::English => &ENGLISH,
            Self::Portuguese => &PORTUGUESE,
        }
    }
}

/// Tones are in the order pragmatic, empathetic, analytical, collaborative.
pub struct Wording {
    /// What follows the name, by level.
    pub greetings: [&'static str; 3],
    /// By tone, then success, warning and error.
    pub statuses: [[&'static str; 3]; 4],
    pub focus: &'static str,
    pub no_output: &'static str,
    pub title: &'static str,
    pub purpose: &'static str,
    /// By section.
    pub checks: [[&'static str; 2]; 3],
    /// By tone.
    pub notes: [&'static str; 4],
}

const ENGLISH: Wording = Wording {
    greetings: [
        "is ready.",
        "here. What is the task?",
        "at your service. Tell me the goal and we will find the way.",
    ],
    statuses: [
        [
            "Done and working.",
            "Done, with loose ends to tie up.",
            "It failed and needs a fix.",
        ],
        [
            "All finished, so that is one less worry for you.",
            "Finished, though a few points deserve your attention.",
            "I am sorry, this did not work out. We can take it one step at a time.",
        ],
        [
            "The result meets the stated criteria.",
            "The result meets the criteria in part; deviations remain.",
            "The result does not meet the criteria.",
        ],
        [
            "We got there, and it is ready for the team.",
            "We are nearly there; let us go over the open points together.",
            "We hit a wall; let us choose the next move together.",
        ],
    ],
    focus: "Focus",
    no_output: "No output was recorded.",
    title: "Task checklist",
    purpose: "Confirm that the task is understood, done and handed over.",
    checks: [
        [
            "The goal and its limits are clear",
            "The inputs are at hand",
        ],
        [
            "The work stays within the task",
            "Each result has been checked",
        ],
        [
            "Open points are listed",
            "The report says what was not checked",
        ],
    ],
    notes: [
        "An unticked box means the job is still open.",
        "If an item is hard to tick, say so; asking early helps everyone.",
        "Tick an item only when you can point to the evidence.",
        "Share what is still open with whoever goes next.",
    ],
};

const PORTUGUESE: Wording = Wording {
    greetings: [
        "a postos.",
        "aqui. Qual é a tarefa?",
        "às ordens. Diga o objetivo e encontraremos o caminho.",
    ],
    statuses: [
        [
            "Entregue e funcionando.",
            "Entregue, com pendências a fechar.",
            "Falhou e precisa de correção.",
        ],
        [
            "Tudo terminado: uma preocupação a menos para você.",
            "Terminei, mas alguns pontos merecem a sua atenção.",
            "Sinto muito, não deu certo. Podemos ir um passo de cada vez.",
        ],
        [
            "O resultado atende aos critérios definidos.",
            "O resultado atende aos critérios em parte; restam desvios.",
            "O resultado não atende aos critérios.",
        ],
        [
            "Chegamos lá, e a equipe já pode seguir.",
            "Estamos quase lá; vamos rever juntos o que ficou em aberto.",
            "Esbarramos em um obstáculo; vamos decidir juntos como seguir.",
        ],
    ],
    focus: "Foco",
    no_output: "Nenhuma saída foi registrada.",
    title: "Lista de verificação da tarefa",
    purpose: "Confirmar que a tarefa foi entendida, feita e repassada.",
    checks: [
        [
            "O objetivo e os limites estão claros",
            "Os insumos estão à mão",
        ],
        [
            "O trabalho se mantém dentro da tarefa",
            "Cada resultado foi conferido",
        ],
        [
            "As pendências estão listadas",
            "O relatório diz o que não foi conferido",
        ],
    ],
    notes: [
        "Item sem marcar é trabalho em aberto.",
        "Se um item estiver difícil, avise; pedir ajuda cedo é bom para todos.",
        "Marque um item só quando puder apontar a evidência.",
        "Compartilhe o que ficou em aberto com quem vem depois.",
    ],
};
